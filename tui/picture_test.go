package tui

import (
	"flag"
	"fmt"
	"html"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"github.com/shardlog/shardlog/tui/internal/draw"
)

var picture = flag.Bool("picture", false, "write docs/screen.svg and docs/screen-light.svg")

// palette is a terminal's colours. The first of inks is its foreground.
type palette struct {
	paper string
	inks  [7]string
}

var (
	dark  = palette{"#16181f", [7]string{"#d4d8e2", "#f2707a", "#93cf7c", "#e8c070", "#6a9ff2", "#c792ea", "#62c9d6"}}
	light = palette{"#fcfcfa", [7]string{"#24292f", "#cf222e", "#1a7f37", "#9a6700", "#2f6fd0", "#8250df", "#14808c"}}
)

// TestPicture takes the README's picture: the real screen, on the sample's incident.
func TestPicture(t *testing.T) {
	sample, err := os.ReadFile("../testdata/sample.ndjson")
	if err != nil {
		t.Fatal(err)
	}
	store := newStore(t, strings.Split(strings.TrimSpace(string(sample)), "\n")...)
	d := start(t, Options{Source: store}, draw.Size{Width: 150, Height: 36})
	d.press("!", "z", "z", "enter")
	d.shows("▸03-17 14:06:12 ERROR", "db/pool.go:88", "config changed: db.pool.max from 50 to 5")
	if !*picture {
		return
	}
	for path, colours := range map[string]palette{"../docs/screen.svg": dark, "../docs/screen-light.svg": light} {
		if err := os.WriteFile(path, []byte(svg(d.View(), d.size, colours)), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

const cellWidth, cellHeight, margin = 9, 20, 14

// svg draws a frame as a terminal would.
func svg(frame string, size draw.Size, p palette) string {
	var out strings.Builder
	width, height := size.Width*cellWidth+2*margin, size.Height*cellHeight+2*margin
	fmt.Fprintf(&out, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %[1]d %[2]d" width="%[1]d" height="%[2]d" xml:space="preserve" font-size="15"`+
		` font-family="DejaVu Sans Mono,Menlo,Consolas,monospace"><rect width="%[1]d" height="%[2]d" rx="10" fill="%s"/>`, width, height, p.paper)
	for row, line := range strings.Split(frame, "\n") {
		x, y := margin, margin+row*cellHeight
		codes := append([]string{""}, styleCode.FindAllString(line, -1)...)
		for i, text := range styleCode.Split(line, -1) {
			x = p.span(&out, x, y, strings.Split(strings.Trim(codes[i], "\x1b[m"), ";"), text)
		}
		out.WriteByte('\n')
	}
	return out.String() + "</svg>\n"
}

// span draws text in the style of some codes, and returns where it ends.
func (p palette) span(out *strings.Builder, x, y int, codes []string, text string) int {
	ink, paper, attributes := p.inks[0], "", ""
	for _, code := range codes {
		switch n, _ := strconv.Atoi(code); {
		case n == 1:
			attributes += ` font-weight="bold"`
		case n == 2:
			attributes += ` opacity=".55"`
		case n/10 == 4 || n/10 == 10:
			paper = p.inks[n%10]
		case n/10 == 3 || n/10 == 9:
			ink = p.inks[n%10]
		}
	}
	if slices.Contains(codes, "7") {
		ink, paper = p.paper, ink
	}
	block := func(x, top, width int, colour string) {
		fmt.Fprintf(out, `<rect x="%d" y="%d" width="%d" height="%d" fill="%s" shape-rendering="crispEdges"%s/>`,
			x, y+top, width, cellHeight-top, colour, attributes)
	}
	if paper != "" && text != "" {
		block(x, 0, ansi.StringWidth(text)*cellWidth, paper)
	}
	if slices.Contains(codes, "4") {
		block(x, cellHeight-2, ansi.StringWidth(text)*cellWidth, ink)
	}
	// Terminals draw bars and borders themselves, since a font's leave gaps.
	borders := map[rune]string{
		'─': "m0 10h%d", '│': "m4.5 0v20", '┤': "m4.5 0v20m0-10h-4.5", '╭': "m4.5 20v-6q0-4 4.5-4", '╮': "m4.5 20v-6q0-4-4.5-4", '╰': "m4.5 0v6q0 4 4.5 4", '╯': "m4.5 0v6q0 4-4.5 4",
	}
	isBar := func(r rune) bool { return r >= '▁' && r <= '█' }
	for text != "" {
		first, length := utf8.DecodeRuneInString(text)
		rest := strings.TrimLeftFunc(text[length:], func(r rune) bool {
			if first == ' ' || first == '─' || isBar(first) {
				return r == first
			}
			return borders[first] == "" && r != ' ' && !isBar(r) && borders[r] == ""
		})
		run := text[:len(text)-len(rest)]
		width := ansi.StringWidth(run) * cellWidth
		switch {
		case first == ' ':
		case isBar(first):
			block(x, int('█'-first)*cellHeight/8, width, ink)
		case borders[first] != "":
			fmt.Fprintf(out, `<path d="M%d %d%s" fill="none" stroke="%s"%s/>`, x, y, strings.Replace(borders[first], "%d", strconv.Itoa(width), 1), ink, attributes)
		default:
			fmt.Fprintf(out, `<text x="%d" y="%d" textLength="%d" fill="%s"%s>%s</text>`, x, y+15, width, ink, attributes, html.EscapeString(run))
		}
		x, text = x+width, rest
	}
	return x
}
