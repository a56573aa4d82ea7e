package anonymize

import (
	"slices"
	"strings"

	"github.com/shardlog/shardlog/engine/internal/mention"
	"github.com/shardlog/shardlog/engine/record"
)

// class is what a field's name or role says about its value.
type class uint8

const (
	text       class = iota // nothing: look inside it
	timestamp               // the entry's time
	keyText                 // keys, whose values lie elsewhere
	identity                // names a person, or leads to them
	detail                  // describes a person, but is no name to look for elsewhere
	title                   // is the name of something, which beside a user may be theirs
	trait                   // is shared by many people, even inside a user object
	address                 // holds network addresses, and never a version
	anyAddress              // a network's, or a postal one
	version                 // may look like an address, but is none
	latitude                // or a latency
	place                   // is finer than a country
	location                // may be a place, with its country last
)

// fields is a record with the class of each value.
type fields struct {
	*record.Record
	roles      record.Roles
	classes    []class // by name alone
	userObject string  // the path, with its last dot, of the object that the user's id is in; or ""
}

func (f fields) class(slot int) class {
	switch int32(slot) {
	case f.roles.User:
		return identity
	case f.roles.IP:
		return address
	case f.roles.Message:
		return text
	case f.roles.Level:
		return trait
	case f.roles.Time:
		if f.Shape.Slots[slot].Kind != record.Text {
			return timestamp
		}
	}
	c := f.classes[slot]
	if (c == text || c == title) && f.userObject != "" && strings.HasPrefix(f.Shape.Slots[slot].Path, f.userObject) {
		_, key := cutKey(f.Shape.Slots[slot].Path)
		return classInPerson(strings.ToLower(key))
	}
	if c == title && f.roles.User != record.NoSlot && f.besideUser(slot) && mention.IsPersonalName(string(f.Value(new([]byte), slot))) {
		return identity
	}
	return c
}

func (f fields) besideUser(slot int) bool {
	parent, _ := cutKey(f.Shape.Slots[slot].Path)
	users, _ := cutKey(f.Shape.Slots[f.roles.User].Path)
	return parent == users
}

// classInPerson judges a key of a person's object that says nothing by itself.
func classInPerson(key string) class {
	if mention.HasSuffix(key, "name", "id", "handle", "alias") {
		return identity
	}
	return detail
}

// userObject recognises buyer.id as the id of a person's object, but not request.userId.
func userObject(shape *record.Shape, roles record.Roles) string {
	if roles.User == record.NoSlot {
		return ""
	}
	switch parent, key := cutKey(shape.Slots[roles.User].Path); key {
	case "id", "ID", "Id", "_id", "name":
		return parent
	}
	return ""
}

func cutKey(path string) (parent, key string) {
	i := strings.LastIndexByte(path, '.') + 1
	return path[:i], path[i:]
}

func classifyShape(shape *record.Shape) []class {
	classes := make([]class, len(shape.Slots))
	var latitudes []int
	hasLongitude := false
	for i, slot := range shape.Slots {
		keys := strings.Split(slot.Path, ".")
		for k, key := range keys {
			keys[k] = mention.FoldKey(key)
		}
		key := keys[len(keys)-1]
		if slot.Kind == record.Text {
			continue // its path is only a label
		}
		classes[i] = classifyPath(keys[:len(keys)-1], key)
		if key == "lat" || key == "long" {
			latitudes = append(latitudes, i)
		}
		hasLongitude = hasLongitude || key == "lon" || key == "lng" || key == "long"
	}
	// Alone, lat is as often a latency.
	if hasLongitude {
		for _, i := range latitudes {
			classes[i] = place
		}
	}
	return classes
}

func classifyPath(parents []string, key string) class {
	c := classifyKey(key)
	switch {
	case strings.Contains(key, "country") || strings.Contains(key, "continent"):
		return trait
	case len(parents) > 0 && strings.HasSuffix(parents[len(parents)-1], "country"):
		return trait
	case c == address, c == identity:
		return c
	case slices.ContainsFunc(parents, isPlace) && c != location && !isCodePosition(key):
		return place
	case slices.ContainsFunc(parents, mention.IsPerson) && (c == text || c == title):
		return classInPerson(key)
	}
	return c
}

// classifyKey judges one folded key.
func classifyKey(key string) class {
	switch key {
	case "user", "usr", "login", "upn", "nickname", "surname", "dob", "ssn", "iban", "imei", "mail", "tel", "msisdn", "mobile", "jwt":
		return identity
	case "token", "session": // their values may be mere words, such as "opened"
		return detail
	case "role", "roles", "group", "groups", "type", "kind", "plan", "tier", "realm", "status", "locale", "language", "lang", "agent", "useragent":
		return trait
	case "ip", "ips", "host", "peer", "forwarded":
		return address
	case "lon", "lng", "latlng", "latlon", "zip", "town", "county", "district", "province", "suburb", "coords", "clientregion", "clientregioncode":
		return place
	case "geo", "loc", "place", "homeaddress", "billingaddress", "shippingaddress", "postaladdress":
		return location
	case "address":
		return anyAddress
	case "lat":
		return latitude
	case "name":
		return title
	case "pass", "pwd", "cvv", "cvc", "pin":
		return detail
	}
	switch {
	case mention.HasSuffix(key, "userid", "username", "remoteuser", "email", "emailaddress", "phone", "phonenumber",
		"firstname", "lastname", "fullname", "givenname", "familyname", "middlename", "displayname", "realname", "customername",
		"birthdate", "dateofbirth", "birthday",
		"sessionid", "deviceid", "cookie", "authorization", "password", "passwd", "passphrase", "secret", "secretkey", "cardnumber", "apikey", "accesskeyid",
		"accesstoken", "refreshtoken", "authtoken", "sessiontoken", "idtoken"):
		return identity
	case mention.HasSuffix(key, "latitude", "longitude", "coordinates", "geohash", "postalcode", "postcode", "zipcode", "street", "streetaddress", "cityname"),
		strings.HasSuffix(key, "city") && !mention.HasSuffix(key, "acity", "ocity", "icity"): // capacity, velocity
		return place
	case strings.HasSuffix(key, "location") && !mention.HasSuffix(key, "allocation", "relocation"):
		return location
	case mention.HasSuffix(key, "clientip", "remoteip", "realip", "sourceip", "addr", "address", "forwardedfor"):
		return address
	case mention.HasSuffix(key, "version", "build", "release"):
		return version
	}
	return text
}

func isPlace(key string) bool {
	switch key {
	case "geo", "geoip", "geolocation", "location", "gps", "city", "billingaddress", "shippingaddress":
		return true
	}
	return false
}

// isCodePosition spares the location that a logger gives of its caller.
func isCodePosition(key string) bool {
	return mention.HasSuffix(key, "file", "filename", "line", "linenumber", "column", "function", "func", "method", "class", "module", "path")
}
