package role

import (
	"slices"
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
		datetime asctime timeMillis timestampMs timeUnixNano observedTimeUnixNano observedTimestamp instant.epochSecond logTime loggedAt
		eventTimestamp TimeGenerated activityDateTime timestamp.seconds timestampSeconds
		StartUTC start_time t date datetime.date time.repr event.created created createdAt createdDateTime CreationTime`,
	levelRole: `levelname levelno log.level level @l @level severity severityText loglevel lvl error_severity
		level.name severity.text severityNumber PRIORITY s`,
	messageRole: `message msg @m @message @mt short_message RenderedMessage MessageTemplate textPayload
		displayMessage log body event eventName alert.signature protoPayload.methodName`,
	userRole: `userId user.id usr.id enduser.id username user.username user.name user currentUserId
		currentUser.id currentUser remote_user cs-username
		ClientUsername userIdentity.userName userIdentity.arn userIdentity.principalId
		protoPayload.authenticationInfo.principalEmail actor.alternateId actor.id actorId actor.email actorEmail
		auth.display_name auth.entity_id principalName principal actor user.email userEmail author_id
		userPrincipalName initiatedBy.user.userPrincipalName identity.claim.upn identity.claims.upn claims.upn
		identity.claims.emailaddress claims.emailaddress identity.claims.unique_name claims.unique_name actor.user.uid actor.user.name`,
	ipRole: `ipAddress client.ip clientIp ip client.ipAddress client.address remote_ip remote_addr remoteAddress
		source.ip sourceIp sourceIPAddress sourceIPs src_ip source.address id.orig_h ClientHost ClientAddr
		clientAddress downstream_remote_address protoPayload.requestMetadata.callerIp origin.address
		remote_host network.client.ip ipAddr userIp user.ip actorIp callerIpAddress clientIpAddress
		remoteIpAddress initiatedBy.user.ipAddress sourceAddress srcaddr src_endpoint.ip c-ip real_ip x_real_ip
		x_forwarded_for http_x_forwarded_for remote rip client`,
}

// messageStandIns say what happened in a record that has no message, not even in a container.
const messageStandIns = `body.message body.msg text error.message err.message error err custom_message description activityDisplayName
	operationName operation request requestURI ClientRequestURI RequestPath request.path path uri url action eventType`

// doubtfulTimeNames are the names of a time that payloads use too. Each is sure only beside one of its companions.
var doubtfulTimeNames = [...]struct{ name, companions string }{
	{"created", "levelname levelno msecs"},
	{"createdAt", ""},
	{"published", "eventType displayMessage"},
	{"start_time", "response_code response_flags upstream_host"},
}

// timePairs are the endings of two names that hold one time between them.
var timePairs = [...][2]string{{"date", "time"}, {"seconds", "nanos"}, {"epochSecond", "nanoOfSecond"}, {".date", ".timezone"}}

// containerNames are objects that hold a record's own context, so that the names count inside them too.
// Other objects, such as target or impersonatedUser, may describe somebody else.
const containerNames = `context ctx contextMap mdc extra fields @fields data meta metadata properties props
	attributes attr attrs labels jsonPayload payload record state span req request httpRequest http auth session
	spans scopes event logEvent message _source json log_processed authDetails`

// syslogNames mark a record whose levels are syslog's numbers.
const syslogNames = `__REALTIME_TIMESTAMP SYSLOG_IDENTIFIER SYSLOG_FACILITY facility short_message`

// A time under an unknown name is preferred when its name ends in one of timeSuffixes,
// and passed over when the name holds one of otherTimeWords.
const (
	timeSuffixes   = `time timestamp ts date at when epoch utc ms millis micros nanos ns`
	otherTimeWords = `expir deadline until next due birth valid notafter notbefore dob born last prev since
		signup joined registered hired schedul`

	// A name that is one of ownTimeWords and then one of timeSuffixes is evidently the record's own time.
	ownTimeWords = `log event record entry message msg seen occurred received emitted written observed generated unix epoch utc local iso`
)

// meaning is what the tables say of one name.
type meaning struct {
	role      role
	rank      int // from 1; 0 for a name that plays no role
	container bool
	syslog    bool

	doubtful   bool
	companions []string
}

type vocabulary struct {
	meanings                                   map[string]meaning
	timeSuffixes, otherTimeWords, ownTimeWords []string
}

var knownNames = sync.OnceValue(func() *vocabulary {
	meanings := make(map[string]meaning, 256)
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
	define(messageStandIns, func(m *meaning, rank int) { m.role, m.rank = messageRole, lastResort+rank })
	define(containerNames, func(m *meaning, _ int) { m.container = true })
	define(syslogNames, func(m *meaning, _ int) { m.syslog = true })
	for _, d := range doubtfulTimeNames {
		define(d.name, func(m *meaning, _ int) { m.doubtful, m.companions = true, strings.Fields(d.companions) })
	}
	return &vocabulary{meanings, strings.Fields(timeSuffixes), strings.Fields(otherTimeWords), strings.Fields(ownTimeWords)}
})

// fold appends name in lower case and without separators, so that userId, user_id and User-ID are one name.
// Of a claim's URI, as Azure writes them, only the last part counts.
func fold(dst []byte, name string) []byte {
	if at := strings.Index(name, "http://schemas."); at >= 0 {
		claim := name[strings.LastIndexByte(name, '/')+1:]
		if claim == "name" { // it is the name to sign in with, unlike the display name beside it
			claim = "unique_name"
		}
		return fold(fold(dst, name[:at]), claim)
	}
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

func isDigit(b byte) bool  { return b-'0' <= 9 }
func isLetter(b byte) bool { return (b|0x20)-'a' <= 'z'-'a' }

func allDigits(text []byte) bool {
	return len(text) > 0 && !slices.ContainsFunc(text, func(b byte) bool { return !isDigit(b) })
}
