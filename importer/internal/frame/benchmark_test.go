package frame

import (
	"strings"
	"testing"
)

func BenchmarkFramer(b *testing.B) {
	const (
		object = `{"time":"2026-02-10T08:00:00.123Z","level":"info","msg":"request served","path":"/shelf/12","status":200}`
		text   = "2026-02-10 08:00:00,120 INFO  [http-exec-24] com.example.cart.Service - upstream timeout after 2777 ms"
		frames = "\tat com.example.cart.Step.run(Step.java:90)\n"
	)
	for _, log := range []struct{ name, start, repeated string }{
		{"json", "", object + "\n"},
		{"text", "", text + "\n"},
		{"syslog", "", "Feb 10 08:00:00 gate1 sshd[25]: Failed password for root from 192.0.2.9 port 4411 ssh2\n"},
		{"sentences", "", "the cache was refreshed, and now holds 4120 keys of which none has expired\n"},
		{"traces", "", text + "\njava.lang.IllegalStateException: failed\n" + strings.Repeat(frames, 20)},
		{"cri", "", cri("stdout F", object) + "\n" + cri("stderr F", text) + "\n"},
		{"docker", "", docker("stdout", object+"\n") + "\n"},
		{"csv", "time,level,user,message\n", "2026-02-10T08:00:00.123Z,info,ann,\"upstream timeout, after 2777 ms\"\n"},
		{"otlp", "", `{"resourceLogs":[{"scopeLogs":[{"logRecords":[` + strings.Repeat(object+",", 99) + object + "]}]}]}\n"},
		{"array", "[", "\n  " + strings.ReplaceAll(object, ",", ",\n    ") + ","},
	} {
		b.Run(log.name, func(b *testing.B) {
			text := log.start + strings.Repeat(log.repeated, 4<<20/len(log.repeated))
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				f := frameText(strings.NewReader(text), Ended)
				for _, ok := f.Next(); ok; _, ok = f.Next() {
					f.Accept()
				}
			}
		})
	}
}
