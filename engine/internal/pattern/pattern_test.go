package pattern

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func of(message string) string { return string(Append(nil, []byte(message))) }

func TestAppend(t *testing.T) {
	for message, want := range map[string]string{
		"slow query took 40.5 ms":                     "slow query took <*> ms",
		"GET /users/17/cart status=503 in 12ms.":      "GET /users/<*>/cart status=<*> in <*>.",
		"mail to ann@example.com from 10.0.0.1:25":    "mail to <*> from <*>",
		"at 2026-03-01T08:15:02+02:00 for [1, 2, 3]":  "at <*> for [<*>]",
		"job ffffffff-ffff-ffff-ffff-ffffffffffff ok": "job <*> ok",
		"用户123登录":                                     "用户<*>登录",
		"panic: boom\n\tmain.go:12":                   "panic: boom…",
		"done\r\n":                                    "done",
		"key " + strings.Repeat("Q", 1000):            "key <*>",
		strings.Repeat("ab ", 1000):                   strings.Repeat("ab ", 80) + "…",
	} {
		if got := of(message); got != want {
			t.Errorf("the form of %.50q is %q, want %q", message, got, want)
		}
	}
}

func TestAFormIsItsOwnAndItsConstantIsInTheMessage(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		"a", "abcdef", "7", ".", " ", ":", ",", "@", "<*>", "<", "<*=", ">", "…", "é", "\xe2", "\n", strings.Repeat("x", 78), strings.Repeat("y ", 39),
	})
	rapid.Check(t, func(t *rapid.T) {
		message := strings.Join(rapid.SliceOfN(pieces, 0, 40).Draw(t, "pieces"), "")
		form := of(message)
		if again := of(form); again != form || !strings.Contains(message, Compile(form).Constant()) {
			t.Fatalf("%q gives %q, then %q; its constant is %q", message, form, again, Compile(form).Constant())
		}
	})
}
