package logs

import (
	"strings"
	"testing"
)

func TestNamesDifferInANarrowColumn(t *testing.T) {
	check := func(paths, want string) {
		t.Helper()
		if got := strings.Join(shortNames(strings.Fields(paths)), " "); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	check("/var/log/app.log /srv/db.log", "app.log db.log")
	check("a/app.log b/app.log app.log", "a/app.log b/app.log app.log")
	check("web1:/var/log/app.log web2:/var/log/app.log", "web1:app.log web2:app.log")
	check("web1:/srv/a/app.log web2:/opt/b/app.log", "web1:app.log web2:app.log")
	check("x/a/app.log x/b/app.log y/a/app.log", "x/a/app.log x/b/app.log y/a/app.log")
	check("/srv/shop/logs/current/app.log /srv/blog/logs/current/app.log", "shop/app.log blog/app.log")
	check("prod-eu-west-web-01:/var/log/app.log prod-eu-west-web-02:/var/log/app.log", "…t-web-01:app.log …t-web-02:app.log")
	check("/l/application.log /l/application.log.1 /l/db.log", "…ion.log …ion.log.1 db.log")
}
