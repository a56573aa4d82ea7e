package logger

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"unicode/utf8"

	"github.com/shardlog/shardlog/engine/syntax"
)

// MaxValueBytes is the most that is kept of one value. The rest becomes a mark such as "…[cut 1200 bytes]".
const MaxValueBytes = 64 << 10

// handler has slog write the JSON, and keeps each line within the store's limits.
type handler struct {
	slog.Handler
	bare slog.Handler // without the attributes and groups that were added since
}

func newHandler(q *queue, options Options) handler {
	h := slog.NewJSONHandler(&gate{q, syntax.NewParser(syntax.Options{})}, &slog.HandlerOptions{Level: options.Level, AddSource: options.AddSource, ReplaceAttr: bound})
	return handler{h, h}
}

func (h handler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return handler{h.Handler.WithAttrs(attrs), h.bare}
}

func (h handler) WithGroup(name string) slog.Handler {
	return handler{h.Handler.WithGroup(name), h.bare}
}

// Handle keeps the message of a record that is too large or too deep as a whole, and marks it.
func (h handler) Handle(ctx context.Context, r slog.Record) error {
	err := h.Handler.Handle(ctx, r)
	if !errors.Is(err, syntax.ErrTooLong) && !errors.Is(err, syntax.ErrTooDeep) && !errors.Is(err, syntax.ErrTooWide) {
		return err
	}
	short := slog.NewRecord(r.Time, r.Level, r.Message, r.PC)
	short.AddAttrs(slog.String("cut", "all attributes: "+err.Error()))
	return h.bare.Handle(ctx, short)
}

// gate passes on the lines that the store will take. slog writes one whole line at a time, under a lock.
type gate struct {
	queue  *queue
	parser *syntax.Parser
}

func (g *gate) Write(line []byte) (int, error) {
	if len(line) > 2*syntax.MaxDepth { // no shorter line can pass a limit
		if _, err := g.parser.Parse(line[:len(line)-1]); err != nil {
			return 0, err
		}
	}
	if err := g.queue.add(line); err != nil {
		return 0, err
	}
	return len(line), nil
}

func bound(_ []string, a slog.Attr) slog.Attr {
	switch a.Value.Kind() {
	case slog.KindString:
		if text := a.Value.String(); len(text) > MaxValueBytes {
			a.Value = slog.StringValue(cut(text))
		}
	case slog.KindAny:
		switch value := a.Value.Any().(type) {
		case nil, *slog.Source:
		case slog.Level:
			a.Value = slog.StringValue(value.String())
		default:
			a.Value = slog.AnyValue(bounded{value})
		}
	}
	return a
}

// bounded puts off marshalling a value until slog does it, which survives errors and panics.
type bounded struct{ value any }

// MarshalJSON gives what slog would, or where that is too long, its beginning as a string.
func (b bounded) MarshalJSON() ([]byte, error) {
	if _, marshals := b.value.(json.Marshaler); !marshals {
		if err, isError := b.value.(error); isError {
			return marshal(cut(fmt.Sprint(err))) // fmt survives a nil pointer
		}
	}
	text, err := marshal(b.value)
	if len(text) > MaxValueBytes {
		return marshal(cut(string(text)))
	}
	return text, err
}

func marshal(value any) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSpace(text.Bytes()), err
}

func cut(text string) string {
	if len(text) <= MaxValueBytes {
		return text
	}
	end := MaxValueBytes
	for end > MaxValueBytes-utf8.UTFMax && !utf8.RuneStart(text[end]) {
		end--
	}
	return fmt.Sprintf("%s…[cut %d bytes]", text[:end], len(text)-end)
}
