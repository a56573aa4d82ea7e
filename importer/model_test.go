package importer

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/shardlog/shardlog/engine"
	"github.com/shardlog/shardlog/importer/internal/disk"
)

// A world is a folder of logs with a model of what the store must hold. Every line is written once,
// but for the banner with which each log starts, so the model is two sets of lines.
type world struct {
	*bench
	t      *rapid.T
	files  map[string][]string // their lines, as if unpacked
	logs   map[string]int      // which log a file started as
	banner []string
	line   func(n int) string
	grows  *rapid.Generator[int]
	serial int

	imported map[string]bool
	deleted  map[string]bool
	banners  map[int]bool // the logs whose banner was imported
}

const liveLog = "app.log"

func newWorld(t *rapid.T, root string, line func(int) string, grows *rapid.Generator[int]) *world {
	dir, err := os.MkdirTemp(root, "")
	if err != nil {
		t.Fatal(err)
	}
	w := &world{
		bench: benchIn(t, dir), t: t, line: line, grows: grows, files: map[string][]string{}, logs: map[string]int{},
		imported: map[string]bool{}, deleted: map[string]bool{}, banners: map[int]bool{},
	}
	for n := range rapid.SampledFrom([]int{0, 1, 40}).Draw(t, "banner") {
		w.banner = append(w.banner, fmt.Sprintf("loading module %d\n", n))
	}
	w.startLog()
	return w
}

func (w *world) next() int { w.serial++; return w.serial }

func (w *world) startLog() {
	w.files[liveLog], w.logs[liveLog] = slices.Clone(w.banner), w.next()
	w.write(liveLog, strings.Join(w.banner, ""))
	w.grow()
}

func (w *world) grow() {
	var lines []string
	for range w.grows.Draw(w.t, "lines") {
		lines = append(lines, w.line(w.next()))
	}
	w.files[liveLog] = append(w.files[liveLog], lines...)
	w.append(liveLog, strings.Join(lines, ""))
}

func (w *world) pick(keep func(name string) bool) string {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(w.files)), func(name string) bool { return !keep(name) })
	if len(names) == 0 {
		return ""
	}
	return rapid.SampledFrom(names).Draw(w.t, "file")
}

func (w *world) anyFile() string { return w.pick(func(string) bool { return true }) }

func (w *world) rotatedName() string {
	name := fmt.Sprintf("%s.%d", liveLog, len(w.logs))
	w.files[name], w.logs[name] = w.files[liveLog], w.logs[liveLog]
	return name
}

func (w *world) rotateByRename() {
	w.rename(liveLog, w.rotatedName())
	w.startLog()
}

func (w *world) rotateByCopy() {
	name := w.rotatedName()
	w.write(name, strings.Join(w.files[name], ""))
	w.startLog()
}

// pack does as gzip does, which keeps the modification time.
func (w *world) pack() {
	name := w.pick(func(name string) bool { return name != liveLog && !disk.IsPacked(name) })
	if name == "" {
		return
	}
	info, err := os.Stat(w.path(name))
	w.check(err)
	w.write(name+".gz", gzipped(strings.Join(w.files[name], "")))
	w.touch(name+".gz", info.ModTime())
	w.check(os.Remove(w.path(name)))
	w.files[name+".gz"], w.logs[name+".gz"] = w.files[name], w.logs[name]
	delete(w.files, name)
}

// rewrite saves the live log in place, or through a new file as sed -i does.
func (w *world) rewrite(lines []string) {
	if w.files[liveLog] = lines; rapid.Bool().Draw(w.t, "in place") {
		w.write(liveLog, strings.Join(lines, ""))
		return
	}
	w.write("edited", strings.Join(lines, ""))
	w.rename("edited", liveLog)
}

func (w *world) edit() {
	lines := slices.Clone(w.files[liveLog])
	for range min(rapid.IntRange(1, 3).Draw(w.t, "edits"), len(lines)-len(w.banner)-10) {
		at := rapid.IntRange(len(w.banner), len(lines)-1).Draw(w.t, "at")
		switch rapid.SampledFrom([]string{"remove", "insert", "change"}).Draw(w.t, "edit") {
		case "remove":
			lines = slices.Delete(lines, at, at+1)
		case "insert":
			lines = slices.Insert(lines, at, w.line(w.next()))
		default:
			lines[at] = w.line(w.next())
		}
	}
	w.importFiles(liveLog)
	w.rewrite(lines)
	w.importFiles(liveLog)
}

func (w *world) cutHead() {
	if lines := w.files[liveLog]; len(lines) > len(w.banner)+20 {
		w.importFiles(liveLog)
		w.rewrite(slices.Clone(lines[rapid.IntRange(len(w.banner)+1, len(lines)-15).Draw(w.t, "cut"):]))
	}
}

func (w *world) join() {
	first := w.anyFile()
	second := w.pick(func(name string) bool { return w.logs[name] != w.logs[first] })
	if second == "" {
		return
	}
	w.importFiles(first, second)
	w.write("joined.gz", gzipped(strings.Join(slices.Concat(w.files[first], w.files[second]), "")))
	w.imports(0, int64(len(w.files[first])+len(w.files[second])), "joined.gz")
	w.check(os.Remove(w.path("joined.gz")))
}

func (w *world) importFiles(names ...string) {
	_, err := w.run(context.Background(), Options{}, names...)
	w.check(err)
	for _, name := range names {
		for _, line := range w.files[name] {
			if slices.Contains(w.banner, line) {
				w.banners[w.logs[name]] = true
			} else {
				w.imported[line] = true
			}
		}
	}
}

func (w *world) someFiles() []string {
	names := rapid.Permutation(slices.Sorted(maps.Keys(w.files))).Draw(w.t, "order")
	return names[:rapid.IntRange(1, len(names)).Draw(w.t, "files")]
}

func (w *world) importSome() { w.importFiles(w.someFiles()...) }

// importWithKill stops an import after a few steps, and runs it again.
func (w *world) importWithKill() {
	names, steps := w.someFiles(), rapid.IntRange(1, 4).Draw(w.t, "steps")
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	_, _ = w.run(ctx, Options{Progress: func(Progress) {
		if steps--; steps == 0 {
			cancel()
		}
	}}, names...)
	w.importFiles(names...)
}

func (w *world) deleteSome() {
	word := fmt.Sprint("kind", rapid.IntRange(0, 6).Draw(w.t, "kind"))
	_, err := w.store.Delete(context.Background(), engine.Filter{Query: word})
	w.check(err)
	for line := range w.imported {
		w.deleted[line] = w.deleted[line] || strings.Contains(line, word)
	}
}

func (w *world) play(steps map[string]func()) {
	names := slices.Sorted(maps.Keys(steps))
	for range rapid.IntRange(1, 10).Draw(w.t, "length") {
		steps[rapid.SampledFrom(names).Draw(w.t, "step")]()
	}
	w.importFiles(slices.Sorted(maps.Keys(w.files))...)

	held := map[string]int{}
	for line := range strings.Lines(w.text()) {
		held[line]++
	}
	want := map[string]int{}
	for line := range w.imported {
		if !w.deleted[line] {
			want[line] = 1
		}
	}
	for _, line := range w.banner {
		want[line] = len(w.banners)
	}
	for _, lines := range []map[string]int{want, held} {
		for _, line := range slices.Sorted(maps.Keys(lines)) {
			if held[line] != want[line] {
				w.t.Fatalf("the store holds %q %d times, want %d", line, held[line], want[line])
			}
		}
	}
}

func (w *world) moves() map[string]func() {
	return map[string]func(){
		"grow": w.grow, "rename": w.rotateByRename, "copytruncate": w.rotateByCopy, "pack": w.pack,
		"import": w.importSome, "kill": w.importWithKill, "delete": w.deleteSome,
	}
}

func datedLine(n int) string {
	at := epoch.Add(time.Duration(n) * time.Second).Format(time.RFC3339)
	return fmt.Sprintf(`{"time":%q,"msg":"kind%d","n":%d}`+"\n", at, n%7, n)
}

func TestOnceThroughRotation(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	undatedLine := func(n int) string { return fmt.Sprintf("event %d of kind%d\n", n, n%7) }
	rapid.Check(t, func(t *rapid.T) {
		line := datedLine
		if rapid.Bool().Draw(t, "undated") {
			line = undatedLine
		}
		w := newWorld(t, root, line, rapid.SampledFrom([]int{1, 2, 5, 40, 1500}))
		w.play(w.moves())
	})
}

func TestOnceThroughEdits(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		isLarge := rapid.Bool().Draw(t, "large")
		grows := rapid.IntRange(15, 35)
		if isLarge {
			grows = rapid.IntRange(15, 1500)
		}
		w := newWorld(t, root, datedLine, grows)
		steps := w.moves()
		steps["edit"], steps["cut"], steps["join"] = w.edit, w.cutHead, w.join
		if isLarge { // an outline does not know each single line of a large file
			delete(steps, "delete")
		}
		w.play(steps)
	})
}

// Each world costs many durable commits, so fewer are tried unless -rapid.checks asks for more.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.checks", "40"); err != nil {
		panic(err)
	}
	m.Run()
}
