package syntax

import (
	"testing"
	"time"
)

func BenchmarkParseText(b *testing.B) {
	for name, line := range map[string]string{
		"access":  `192.0.2.74 - ann [10/Feb/2026:08:00:15 +0000] "GET /search/27772 HTTP/1.1" 200 4519 "https://example.com/products" "Mozilla/5.0 (X11; Linux) Firefox/116.0"`,
		"logfmt":  `time=2026-02-10T08:00:46.930Z level=INFO msg="slow query took 657 ms" service=cart user=ann ip=192.0.2.204 trace=e20b1cfe8f153d53 took=29.66ms`,
		"general": `2026-02-10 08:00:15,506 INFO  [pool-24] com.example.cart.Service - upstream timeout after 2777 ms`,
		"syslog":  `Feb 10 08:00:15 gate1 sshd[24200]: Failed password for invalid user ann from 192.0.2.186 port 38926 ssh2`,
	} {
		b.Run(name, func(b *testing.B) {
			p, text := NewParser(Options{Zone: time.UTC}), []byte(line)
			b.SetBytes(int64(len(text)))
			b.ReportAllocs()
			for b.Loop() {
				if _, err := p.Parse(text); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
