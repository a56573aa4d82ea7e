package cluster

import (
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/shardlog/shardlog/engine/internal/store"
)

// Address is where a cluster is, and which of its tenants is meant.
type Address struct {
	Host string // with its port

	base        string
	tenant      url.Values
	credentials Credentials
}

// IsAddress reports whether a store's name is meant as a cluster's.
func IsAddress(name string) bool {
	scheme, _, found := strings.Cut(strings.ToLower(name), "://")
	return found && (scheme == "http" || scheme == "https")
}

// ParseAddress reads http(s)://[user:password@]host[:port][/path][?AccountID=N&ProjectID=N].
// Its errors never repeat the text, which may hold a password.
func ParseAddress(text string) (Address, error) {
	u, err := url.Parse(text)
	switch {
	case !IsAddress(text):
		err = errors.New("a cluster's address starts with http:// or https://")
	case err != nil || u.Hostname() == "" || u.Fragment != "" || strings.Contains(u.Path+u.RawQuery, "@"):
		err = errors.New("the cluster's address is not http(s)://[USER:PASSWORD@]HOST[:PORT][/PATH]; in a password, write / as %2F, ? as %3F, # as %23 and % as %25")
	}
	if err != nil {
		return Address{}, store.Invalid(err)
	}
	a := Address{Host: u.Host, base: u.Scheme + "://" + u.Host + strings.TrimRight(u.EscapedPath(), "/"), tenant: url.Values{}}
	a.credentials.User = u.User.Username()
	a.credentials.Password, _ = u.User.Password()
	parameters, err := url.ParseQuery(u.RawQuery)
	for name, values := range parameters {
		id, idErr := strconv.ParseUint(values[0], 10, 32)
		if name != "AccountID" && name != "ProjectID" || len(values) > 1 || idErr != nil {
			err = strconv.ErrSyntax
		} else if id != 0 {
			a.tenant.Set(name, fmt.Sprint(id))
		}
	}
	if err != nil {
		return Address{}, store.Invalid(errors.New("after the ?, a cluster's address takes only the numbers AccountID and ProjectID, as in ?AccountID=12&ProjectID=3"))
	}
	return a, nil
}

// String returns the address without its credentials.
func (a Address) String() string {
	if len(a.tenant) == 0 {
		return a.base
	}
	return a.base + "?" + a.tenant.Encode()
}
