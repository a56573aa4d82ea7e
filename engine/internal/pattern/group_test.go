package pattern

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func formsOf(messages []string) (forms []string) {
	for _, message := range messages {
		forms = append(forms, of(message))
	}
	slices.Sort(forms)
	return slices.Compact(forms)
}

func each(layout string, values ...string) (messages []string) {
	for _, value := range values {
		messages = append(messages, fmt.Sprintf(layout, value))
	}
	return messages
}

func TestGroup(t *testing.T) {
	check := func(messages []string, want ...string) {
		t.Helper()
		var got []string
		for _, p := range Group(formsOf(messages)) {
			got = append(got, p.Text)
		}
		if !slices.Equal(got, want) {
			t.Errorf("got the patterns %q, want %q", got, want)
		}
	}
	check(each("key accepted for %s from 10.0.0.1", "ann", "bob", "eve"), "key accepted for <*> from <*>")
	check(each("key accepted for %s from 10.0.0.1", "ann", "bob7"), "key accepted for <*> from <*>")
	check(each("dial %s:443 refused", "example.com", "10.0.0.1"), "dial <*> refused")
	check(each("wrote %s", "/var/spool/a.txt", "/var/spool/old/b"), "wrote /var/spool/<*>")
	check(each("retry queue=%s,try=3", "mail", "sms"), "retry queue=<*>,try=<*>")
	check(each("peer (%s) left", "", "a.example.org"), "peer (<*>) left")
	check(each("expires on %s 08:00", "Mon Jan  5", "Fri Feb 13"), "expires on <*> <*> <*> <*>")
	check(each("freed 12 %s", "KB", "MB"), "freed <*> <*>")
	check([]string{"wrote /etc/hosts"}, "wrote /etc/hosts")
	check(each("/%s", "cart", "orders/17", "orders/4", "img/a.png"), "/cart", "/img/a.png", "/orders/<*>")

	// What happened is no variable, and short messages share too little to be one.
	check(each("the payment %s for order 7", "failed", "refunded", "succeeded"),
		"the payment failed for order <*>", "the payment refunded for order <*>", "the payment succeeded for order <*>")
	check(each("the cart was asked to %s", "ADD", "DROP", "SHOW"), "the cart was asked to ADD", "the cart was asked to DROP", "the cart was asked to SHOW")
	check(each("cache %s", "full", "hit", "miss"), "cache full", "cache hit", "cache miss")
	check(each("caught java.io.%s here", "EOFException", "IOException"), "caught java.io.EOFException here", "caught java.io.IOException here")
}

func TestAPatternThatSaysTooLittleHasAShortQuery(t *testing.T) {
	messages := []string{"17"}
	for i := range 2 * maxExceptions {
		messages = append(messages, strings.Repeat("z", i+1))
	}
	first := Group(formsOf(messages))[0]
	if first.Text != "<*>" || first.Example != "0" || first.Except != nil {
		t.Errorf("got %+v", first)
	}
}

func TestFormsJoinAmongMuchFreeText(t *testing.T) {
	messages := each("key accepted for %s from 10.0.0.1", "ann", "bob", "eve")
	for i := range manyForms {
		word := strings.Map(func(digit rune) rune { return digit - '0' + 'k' }, fmt.Sprint(i))
		messages = append(messages, word+" and "+word+" took 7 "+word)
	}
	patterns := Group(formsOf(messages))
	joined := slices.IndexFunc(patterns, func(p Pattern) bool { return p.Text == "key accepted for <*> from <*>" && len(p.Forms) == 3 })
	if joined < 0 || len(patterns) != manyForms+1 || patterns[0].Example != "k and k took 0 k" {
		t.Errorf("got %d patterns, the first %+v, and the joined one at %d", len(patterns), patterns[0], joined)
	}
}

func someMessages() *rapid.Generator[[]string] {
	piece := rapid.SampledFrom([]string{
		"a", "get", "put", "ann", "bob", "eve", "7", "x.y", "/p/q", "k=", " ", " ", " ", " ", "  ", ":", ",", ", ", "(", ")", ".", "@",
		"<*>", "<*=", "<", "*", ">", "%3E", "…", "é", "\xe2", "\n", "KB", "one two three ", strings.Repeat("long ", 23),
	})
	message := rapid.Map(rapid.SliceOfN(piece, 0, 7), func(pieces []string) string { return strings.Join(pieces, "") })
	return rapid.SliceOfN(message, 0, 120)
}

func TestAPatternSelectsExactlyItsOwnMessages(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		messages := someMessages().Draw(t, "messages")
		forms, grouped := formsOf(messages), 0
		for _, p := range Group(forms) {
			grouped += len(p.Forms)
			example := Compile(p.Example)
			for _, message := range messages {
				fits := func(text string) bool { return Compile(text).Match([]byte(message)) }
				selected := example.Match([]byte(message)) && !slices.ContainsFunc(p.Except, fits)
				if own := slices.Contains(p.Forms, slices.Index(forms, of(message))); selected != own {
					t.Fatalf("%#v: %q is selected: %t, but its own: %t", p, message, selected, own)
				}
				if selected && !strings.Contains(message, example.Constant()) {
					t.Fatalf("%q lacks the constant %q of %q", message, example.Constant(), p.Example)
				}
			}
		}
		if grouped != len(forms) {
			t.Fatalf("%d of %d forms are in a pattern", grouped, len(forms))
		}
	})
}

func TestPatternsDoNotDependOnTheOrderOfForms(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		forms := formsOf(someMessages().Draw(t, "messages"))
		shuffled := rapid.Permutation(forms).Draw(t, "shuffled")
		want, got := Group(forms), Group(shuffled)
		for _, p := range got {
			for i, form := range p.Forms {
				p.Forms[i] = slices.Index(forms, shuffled[form])
			}
			slices.Sort(p.Forms)
		}
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("got %#v, want %#v", got, want)
		}
	})
}

func TestTemplateValues(t *testing.T) {
	check := func(example, message string, want ...string) {
		t.Helper()
		var got []string
		fits := Compile(example).Values([]byte(message), func(_ int, value []byte) { got = append(got, string(value)) })
		if fits != (want != nil) || !slices.Equal(got, want) {
			t.Errorf("%q in %q: fits %t with %q, want %q", example, message, fits, got, want)
		}
	}
	check("for <*> from <*>", "for  root from 10.0.0.1:22", "root", "10.0.0.1:22")
	check("ids [<*>] in /v<*>", "ids [1, 2, 3] in /var/7/x", "1, 2, 3", "ar/7/x")
	check("took 7 ms for <*>", "took 950 ms for ann", "ann")
	check("took 7 ms for <*>", "took many ms for ann")
	check("for <*>", "for two words")
	check("for <*=10.0.0.1> <*>", "for 10.0.0.1 x", "10.0.0.1", "x")
	check("for <*=10.0.0.1> <*>", "for 10.0.0.2 x")
	check("panic: <*>…", "panic: boom\n\tmain.go:12", "boom")
}

func TestAPinSelectsExactlyItsValue(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		messages := someMessages().Draw(t, "messages")
		for _, p := range Group(formsOf(messages)) {
			template, first := Compile(p.Example), map[int]string{}
			for _, message := range messages {
				template.Values([]byte(message), func(place int, value []byte) {
					if _, seen := first[place]; !seen {
						first[place] = string(value)
					}
					pinned := Pin(p.Example, place, first[place])
					if Compile(pinned).Match([]byte(message)) != (string(value) == first[place]) {
						t.Fatalf("%q is wrong about %q, which has %q", pinned, message, value)
					}
				})
			}
		}
	})
}
