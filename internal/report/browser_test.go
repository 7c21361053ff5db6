package report

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// browser is a tab of a real Chromium.
type browser struct {
	t   *testing.T
	ctx context.Context
}

// newBrowser fails the test if a page throws, breaks its own policy, or asks for anything but a local file.
func newBrowser(t *testing.T) browser {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(tool(t, "chromium")), chromedp.WindowSize(1440, 900),
		chromedp.DisableGPU, chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	var mu sync.Mutex
	var faults []string
	listen := func(event any) {
		mu.Lock()
		defer mu.Unlock()
		switch event := event.(type) {
		case *runtime.EventExceptionThrown:
			faults = append(faults, event.ExceptionDetails.Exception.Description)
		case *log.EventEntryAdded:
			faults = append(faults, event.Entry.Text)
		case *network.EventRequestWillBeSent:
			if !strings.HasPrefix(event.Request.URL, "file:") {
				faults = append(faults, "a request for "+event.Request.URL)
			}
		}
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.Context()), 3*time.Minute)
	ctx, stop := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx, chromedp.WithListener(listen))
	t.Cleanup(func() {
		closeTab()
		stop()
		cancel()
		mu.Lock()
		defer mu.Unlock()
		if len(faults) > 0 {
			t.Errorf("the browser reports %q", faults)
		}
	})
	return browser{t, ctx}
}

func (b browser) do(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, actions...); err != nil {
		b.t.Fatal(err)
	}
}

func (b browser) open(html string) {
	b.t.Helper()
	path := filepath.Join(b.t.TempDir(), "page.html")
	if err := os.WriteFile(path, []byte(html), 0o666); err != nil {
		b.t.Fatal(err)
	}
	b.do(chromedp.Navigate("file://" + path))
}

func evaluate[T int | []string](b browser, script string) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
	if err != nil {
		b.t.Fatal(err)
	}
	return value
}

func literal(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}

// texts gives the text of each element that a selector picks, once the page has handled its pending events.
func (b browser) texts(selector string) []string {
	b.t.Helper()
	return evaluate[[]string](b, `new Promise(requestAnimationFrame).then(() => new Promise(setTimeout))
		.then(() => [...document.querySelectorAll(`+literal(selector)+`)].map((e) => e.textContent))`)
}

// want checks the texts that a selector picks, in any order.
func (b browser) want(selector string, want ...string) {
	b.t.Helper()
	if got := b.texts(selector); !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		b.t.Errorf("%s shows %q, want %q", selector, got, want)
	}
}

// click uses the mouse, so the element must be in reach.
func (b browser) click(selector, text string) {
	b.t.Helper()
	if !slices.Contains(b.texts(selector), text) {
		b.t.Fatalf("no %s reads %q", selector, text)
	}
	b.do(chromedp.Click(chromedp.JSPath(`[...document.querySelectorAll(` + literal(selector) + `)].find((e) => e.textContent === ` + literal(text) + `)`)))
}

func TestPage(t *testing.T) {
	shared := newBrowser(t)
	run := func(name string, test func(*testing.T, browser)) {
		t.Run(name, func(t *testing.T) { test(t, browser{t, shared.ctx}) })
	}

	run("a review", func(t *testing.T, b browser) {
		b.open(validated().in(t, HTML))
		b.want(".verdict", "Failed on 2 errors.")
		b.want("svg .name", "products", "prices", "customers", "mailing", "orders", "revenue", "forecast")

		b.click("svg .name", "orders")
		b.want("svg .name", "raw_orders", "orders", "revenue", "forecast")
		b.want(".sql .added", "where status = 'paid'")
		wantAll(t, b.texts("#panel")[0], "12,000 → 11,400 rows: 600 removed", "sum of amount250,000.5240,000.25-4.0%")

		b.click("svg .port text", "amount")
		b.want("#caption", "Paths through orders.amount")
		b.want("svg .port text", "amount", "amount", "total", "(rows)", "trend", "(rows)")
		b.want(".link.rows title", "Decides rows: filter", "Decides rows: its input")

		b.click("#panel .row .name", "revenue.total")
		b.want("#panel .remark", "28 rows differ")
		b.do(chromedp.Reload())
		b.want("h2 .name", "revenue.total")
		b.click(".brand", "sqlimpact")
		b.want("#caption", "The edits and what they reach")
	})

	run("lineage opens on its subject", func(t *testing.T, b browser) {
		b.open(Lineage{Trace: analysed().trace, Node: "revenue", Column: "TOTAL"}.in(t, HTML))
		b.want("svg .name", "raw_orders", "orders", "revenue", "forecast")
		b.want(".port.open text", "total")
	})

	run("no change", func(t *testing.T, b browser) {
		b.open(unchanged().in(t, HTML))
		b.want("h1", "No model is affected")
	})

	run("2,000 models", func(t *testing.T, b browser) {
		b.open(large(2000).in(t, HTML))
		b.want("#caption", "The edits and what they reach: 60 of 2,000 shown")
		b.click("button", "Show more")
		b.want("#caption", "The edits and what they reach: 180 of 2,000 shown")
		b.want("#models .count", "1,500", "500", "1")
		b.do(chromedp.SendKeys(chromedp.CSS("#search"), "1999.c29\r"))
		b.want("h2 .name", "fct_customer_orders_by_region_1999.c29")
		b.click("#panel .row .name", "raw.c29")
		wantAll(t, b.texts("#panel")[0], "Downstream (2,000)")
		if n := evaluate[int](b, `document.querySelectorAll("*").length`); n > 5000 {
			t.Errorf("the page holds %d elements", n)
		}
		overlaps := evaluate[int](b, `[...document.querySelectorAll(".model")].map((e) => e.getBoundingClientRect())
			.filter((a, i, all) => all.slice(0, i).some((b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom)).length`)
		if overlaps > 0 {
			t.Errorf("%d boxes overlap another", overlaps)
		}
	})

	run("hostile names", func(t *testing.T, b browser) {
		name := strings.Join(hostileNames(), " ")
		b.open(written(t, func(w *strings.Builder) error {
			return hostileReport(t, name).page(hostileLineage(t, name).Trace).write(w)
		}))
		b.click("#models .name", name)
		b.click("#panel .row .name", name)
		b.want("h2 .name", name+"."+name)
		if n := evaluate[int](b, `document.querySelectorAll("script, img").length`); n != 2 {
			t.Errorf("the page holds %d scripts and images", n)
		}
	})
}

func TestPageScriptsAreWellTyped(t *testing.T) {
	scripts, _ := filepath.Glob("page/*.js")
	flags := []string{"--allowJs", "--checkJs", "--strict", "--noEmit", "--skipLibCheck", "--target", "es2023"}
	if out, err := exec.CommandContext(t.Context(), tool(t, "tsc"), append(flags, scripts...)...).CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

// The security level that allows HTML in labels is the harder test.
func TestMermaidDrawsOurGraphs(t *testing.T) {
	library := os.Getenv("MERMAID_JS")
	if library == "" {
		missing(t, "MERMAID_JS does not name mermaid.min.js")
	}
	b := newBrowser(t)
	b.open(`<!doctype html><meta charset="utf-8"><script src="file://` + library + `"></script><div id="graph"></div>`)
	// Mermaid wraps labels, so they are compared without their spaces.
	labels := func(source string) []string {
		return evaluate[[]string](b, `mermaid.initialize({securityLevel: "loose"}), mermaid.render("drawing", `+literal(source)+`).then(({svg}) => {
			graph.innerHTML = svg;
			return [...graph.querySelectorAll(".node")].map((e) => e.textContent.replace(/\s/g, ""));
		})`)
	}

	d := newDiagram()
	for _, name := range hostileNames() {
		d.link(vertexKey{node: name}, vertexKey{node: name, rows: true}, name)
	}
	got := labels(d.mermaid(mermaidMaxVertices))
	for _, name := range hostileNames() {
		if name := strings.ReplaceAll(printable(name), " ", ""); !slices.Contains(got, name) || !slices.Contains(got, "rowsof"+name) {
			t.Errorf("%q is not among %q", name, got)
		}
	}

	got = labels(large(1000).report().diagram().mermaid(commentVertices))
	if len(got) != commentVertices+1 || !slices.Contains(got, "fct_customer_orders_by_region_0000edited,failsacheck") {
		t.Errorf("a large graph is drawn as %q", got)
	}
}
