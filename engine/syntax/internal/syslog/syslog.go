// Package syslog scans RFC 5424, RFC 3164, and the files that rsyslog and journalctl write.
package syslog

import (
	"bytes"
	"slices"

	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/engine/syntax/internal/access"
	"github.com/shardlog/shardlog/engine/syntax/internal/draft"
	"github.com/shardlog/shardlog/engine/syntax/internal/general"
	"github.com/shardlog/shardlog/engine/syntax/internal/role"
	"github.com/shardlog/shardlog/engine/syntax/internal/sentence"
)

var facilities = [...]string{
	"kern", "user", "mail", "daemon", "auth", "syslog", "lpr", "news", "uucp", "cron", "authpriv", "ftp", "ntp", "audit", "alert", "clock",
	"local0", "local1", "local2", "local3", "local4", "local5", "local6", "local7",
}

// appsWithoutPID are the usual programs that log without a process id.
var appsWithoutPID = [...]string{"kernel", "sudo", "su", "systemd", "rsyslogd", "dovecot", "named", "audit", "root"}

// Scan reads a line.
func Scan(d *draft.Draft, line []byte) bool {
	at := priority(d, line)
	var ok bool
	if at > 0 && draft.Has(line, at, "1 ") {
		at, ok = header5424(d, line, at+len("1 "))
	} else {
		at, ok = header3164(d, line, at)
	}
	if !ok || at == len(line) || access.Scan(d, line, at) {
		return ok
	}
	sudoer(d, line, at)
	if found := sentence.Message(d, line, at); found.Pairs > 0 && d.Facts.Level == entry.NoLevel {
		d.Facts.Level = general.Level(line[at:]) // PostgreSQL writes it after its pairs
	}
	return true
}

// priority reads "<131>", and returns its length or 0.
func priority(d *draft.Draft, line []byte) int {
	if draft.Peek(line, 0) != '<' {
		return 0
	}
	end, number := draft.DigitsEnd(line, 1), 0
	if end == 1 || end > len("<191") || draft.Peek(line, end) != '>' {
		return 0
	}
	for _, digit := range line[1:end] {
		number = number*10 + int(digit-'0')
	}
	if number/8 >= len(facilities) {
		return 0
	}
	d.Roles.Level, d.Facts.Level = d.Text("priority", 1, end), role.LevelOfPriority(number%8)
	d.Spell("facility", record.Span{}, func(dst []byte) []byte { return append(dst, facilities[number/8]...) })
	return end + 1
}

// header3164 reads "Feb  3 08:00:00 host app[77]: ", and returns where the message begins.
// Without a priority to vouch for it, the line must have a time and a tag.
func header3164(d *draft.Draft, line []byte, start int) (int, bool) {
	vouched := start > 0
	namesMonth, isISO := draft.Peek(line, start+3) == ' ' && draft.IsLetter(line[start]), draft.Peek(line, start+len("2006-01-02")) == 'T'
	if !vouched && !namesMonth && !isISO {
		return 0, false
	}
	stamp, length := d.Times.At(line[start:])
	at := start + length
	if length == 0 || draft.Peek(line, at) != ' ' {
		return tagAt(line, start).add(d, line, start), vouched
	}
	d.Time(stamp, start, at)
	at = draft.BlanksEnd(line, at)
	if tag := tagAt(line, at); tag.found() {
		return tag.add(d, line, at), vouched || tag.hasPID() && namesMonth
	}
	hostEnd := draft.WordEnd(line, at)
	if !isHost(line[at:hostEnd]) {
		return at, vouched
	}
	host := line[at:hostEnd]
	d.Field("host", at, hostEnd)
	at = draft.BlanksEnd(line, hostEnd)
	if !vouched {
		at = selector(d, line, at)
	}
	tag := tagAt(line, at)
	return tag.add(d, line, at), vouched || tag.hasPID() || tag.found() && (namesMonth || isSystemsISO(line[start:start+length], host, line[at:tag.app]))
}

// isSystemsISO tells a system logger's header from "2026-02-10T08:00:00+00:00 lookup failed: …" where there is no process id.
// Such a logger spells even UTC as an offset. Two plain words count only behind rsyslog's microseconds.
func isSystemsISO(time, host, app []byte) bool {
	if slices.Contains(appsWithoutPID[:], string(app)) {
		return true
	}
	clock := time[min(len(time), len("2006-01-02T")):]
	offset := bytes.IndexAny(clock, "+-")
	switch {
	case offset < 0:
		return false
	case draft.LettersEnd(host, 0) < len(host):
		return true
	}
	beginsSentence := host[0] < 'a' && host[len(host)-1] >= 'a'
	isVerb := bytes.HasSuffix(app, []byte("ed")) || bytes.HasSuffix(app, []byte("ing"))
	return !beginsSentence && (draft.LettersEnd(app, 0) < len(app) || !isVerb && offset == len("15:04:05.000000"))
}

// sudoer derives the user who begins a message of sudo, as in "     ann : TTY=pts/0 ; …".
func sudoer(d *draft.Draft, line []byte, at int) {
	start := draft.BlanksEnd(line, at)
	if end := draft.WordEnd(line, start); end > start && draft.Has(line, end, " : ") && bytes.Contains(line[:at], []byte(" sudo")) {
		d.Roles.User = d.Derive("user", record.Span{}, record.Bare, start, end)
	}
}

// selector reads the "daemon.info " that BusyBox writes before the tag.
func selector(d *draft.Draft, line []byte, at int) int {
	end := draft.WordEnd(line, at)
	facility, severity, _ := bytes.Cut(line[at:end], []byte("."))
	if len(severity) == 0 || draft.LettersEnd(severity, 0) < len(severity) || !slices.Contains(facilities[:], string(facility)) {
		return at
	}
	if d.Facts.Level = role.LevelOfWord(severity); d.Facts.Level == entry.NoLevel {
		return at
	}
	d.Field("facility", at, at+len(facility))
	d.Roles.Level = d.Text(draft.LevelLabel, end-len(severity), end)
	return draft.BlanksEnd(line, end)
}

func isHost(word []byte) bool {
	for i, b := range word {
		if !draft.IsLetter(b) && !draft.IsDigit(b) && (i == 0 || b != '.' && b != '-' && b != '_' && b != ':') {
			return false
		}
	}
	return len(word) > 0 && !isLevel(word)
}

// isLevel tells a program's level from a host or an app. Some of those are named log or http.
func isLevel(word []byte) bool {
	if draft.LettersEnd(word, 0) < len(word) || role.LevelOfWord(word) == entry.NoLevel {
		return false
	}
	return string(word) != "log" && string(word) != "http" && string(word) != "alert"
}

// tag is where the parts of "app[77]:" end. The zero value stands for none.
type tag struct{ app, pid, end int }

func (t tag) found() bool  { return t.end > 0 }
func (t tag) hasPID() bool { return t.pid > 0 }

func tagAt(line []byte, at int) tag {
	end := draft.WordEnd(line, at)
	word, hasColon := bytes.CutSuffix(line[at:end], []byte(":"))
	app, pid, hasPID := bytes.Cut(word, []byte("["))
	switch {
	case len(app) == 0 || bytes.IndexByte(app, '=') >= 0:
	case hasPID && len(pid) > 1 && draft.DigitsEnd(pid, 0) == len(pid)-1 && pid[len(pid)-1] == ']':
		return tag{at + len(app), at + len(word) - 1, end}
	case hasColon && !isLevel(app):
		return tag{app: at + len(word), end: end}
	}
	return tag{}
}

// add returns where the message begins.
func (t tag) add(d *draft.Draft, line []byte, start int) int {
	if !t.found() {
		return start
	}
	d.Field("app", start, t.app)
	if t.hasPID() {
		d.Field("pid", t.app+1, t.pid)
	}
	return min(t.end+1, len(line))
}
