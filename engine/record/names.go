package record

import (
	"strings"
	"sync"
)

type role uint8

const (
	timeRole role = iota
	levelRole
	messageRole
	userRole
	ipRole
	roleCount
)

// roleNames lists the paths that play each role, in order of precedence. See [fold] for how they match.
var roleNames = [roleCount]string{
	timeRole: `@timestamp @t __REALTIME_TIMESTAMP timestamp time ts t.$date t.$date.$numberLong eventTime
		requestReceivedTimestamp stageTimestamp EdgeStartTimestamp published time_iso8601 msec time_local
		datetime asctime timeMillis timestampMs timeUnixNano instant.epochSecond logTime loggedAt
		StartUTC start_time t date datetime.date time.repr event.created created createdAt`,
	levelRole: `levelname log.level level @l @level severity severityText loglevel lvl error_severity
		level.name severityNumber PRIORITY s`,
	messageRole: `message msg @m @message @mt short_message RenderedMessage MessageTemplate textPayload
		displayMessage log body event eventName alert.signature protoPayload.methodName text
		error.message err.message error err request requestURI ClientRequestURI RequestPath request.path`,
	userRole: `userId user.id usr.id enduser.id username user.username user.name user remote_user
		ClientUsername userIdentity.userName userIdentity.arn userIdentity.principalId
		protoPayload.authenticationInfo.principalEmail actor.alternateId actor.id actorId actor.email actorEmail
		auth.display_name auth.entity_id principalName principal actor user.email userEmail author_id`,
	ipRole: `ipAddress client.ip clientIp ip client.ipAddress client.address remote_ip remote_addr remoteAddress
		source.ip sourceIp sourceIPAddress sourceIPs src_ip source.address id.orig_h ClientHost ClientAddr
		clientAddress downstream_remote_address protoPayload.requestMetadata.callerIp origin.address
		remote_host network.client.ip ipAddr userIp user.ip actorIp x_forwarded_for http_x_forwarded_for remote client`,
}

// containerNames are objects that hold a record's own context, so that the names count inside them too.
// Other objects, such as target or impersonatedUser, may describe somebody else.
const containerNames = `context ctx contextMap mdc extra fields @fields data meta metadata properties props
	attributes attr attrs labels jsonPayload payload record state span req request httpRequest http auth session`

// syslogNames mark a record whose levels are syslog's numbers.
const syslogNames = `__REALTIME_TIMESTAMP SYSLOG_IDENTIFIER SYSLOG_FACILITY facility short_message`

// A time under an unknown name is preferred when its name ends in one of timeSuffixes,
// and passed over when the name holds one of otherTimeWords.
const (
	timeSuffixes   = `time timestamp ts date at when epoch utc ms millis micros nanos ns`
	otherTimeWords = `expir deadline until next due birth valid notafter notbefore`
)

// meaning is what the tables say of one name.
type meaning struct {
	role      role
	rank      int // from 1; 0 for a name that plays no role
	container bool
	syslog    bool
}

type vocabulary struct {
	meanings                     map[string]meaning
	timeSuffixes, otherTimeWords []string
}

var knownNames = sync.OnceValue(func() *vocabulary {
	meanings := make(map[string]meaning, 192)
	define := func(names string, set func(m *meaning, rank int)) {
		for i, name := range strings.Fields(names) {
			key := string(fold(nil, name))
			m := meanings[key]
			set(&m, i+1)
			meanings[key] = m
		}
	}
	for r, names := range roleNames {
		define(names, func(m *meaning, rank int) { m.role, m.rank = role(r), rank })
	}
	define(containerNames, func(m *meaning, _ int) { m.container = true })
	define(syslogNames, func(m *meaning, _ int) { m.syslog = true })
	return &vocabulary{meanings, strings.Fields(timeSuffixes), strings.Fields(otherTimeWords)}
})

// fold appends name in lower case and without separators, so that userId, user_id and User-ID are one name.
func fold(dst []byte, name string) []byte {
	for i := range len(name) {
		switch b := name[i]; {
		case isLetter(b):
			dst = append(dst, b|0x20)
		case b != '_' && b != '-' && b != ' ':
			dst = append(dst, b)
		}
	}
	return dst
}
