package report

import (
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// hostileNames each mean something in at least one format.
func hostileNames() []string {
	return []string{
		"a|b", `a\|b`, "`a`", "a```b", "<script>alert(1)</script>", "</details><img src=x onerror=alert(1)>", "@team", "<!channel>",
		"::error::a", "##[error]a", "a%0Ab,c", "=1+1", "[a](https://example.com)", "*a* ~b~ $c$ $$d$$ #1 GH-1 !1 :smile: &amp;",
		`"] --> b["`, `a\N"}`, "direction TB", "fa:fa-user", "{{script}}", "a\n/close\r\n# b", "\x1b[2J\u202ea", "]]>注文",
	}
}

// renamed passes a value through JSON, and on the way gives a model, a column, an owner and a branch the same name.
func renamed[T *Report | Lineage](t *testing.T, value T, name string) T {
	t.Helper()
	quoted, _ := json.Marshal(name)
	inner := string(quoted[1 : len(quoted)-1])
	content, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	var copied T
	content = regexp.MustCompile(`\borders\b|\bamount\b|\bfax\b|Finance|\bmain\b`).ReplaceAllLiteral(content, []byte(inner))
	if err := json.Unmarshal(content, &copied); err != nil {
		t.Fatal(err)
	}
	return copied
}

func hostileReport(t *testing.T, name string) *Report {
	t.Helper()
	return renamed(t, validated().gated(t, "breaking", Acknowledgement{"customers", "fax is retired"}).report(), name)
}

func hostileLineage(t *testing.T, name string) Lineage {
	t.Helper()
	l := renamed(t, Lineage{Trace: analysed().trace}, name)
	l.Node = name
	return l
}

func TestHostileNamesStayText(t *testing.T) {
	benign := hostileReport(t, "plain")
	for _, name := range hostileNames() {
		r, shown := hostileReport(t, name), printable(name)
		in := func(format Format) string {
			return written(t, func(w *strings.Builder) error { return r.Write(w, format, Style{}) })
		}
		t.Run(name, func(t *testing.T) {
			parsed := parseMarkdown(in(Markdown))
			if !slices.Equal(parsed.structure, parseMarkdown(benign.Markdown(CommentLimit)).structure) || !slices.Contains(parsed.spans, shown) || parsed.active() != "" {
				t.Errorf("Markdown does not keep the name as text (%q is active):\n%s", parsed.active(), in(Markdown))
			}
			// GitLab runs a line of a note that starts with a slash.
			if strings.Contains(in(Markdown), "\n/") {
				t.Error("Markdown holds a quick action")
			}
			checkLog(t, in(Text)+hostileLineage(t, name).in(t, Text))
			checkAnnotations(t, r, shown)
			checkJUnit(t, in(JUnit), shown)
			checkCSV(t, in(CSV), shown)
			checkSlack(t, r.Slack(name, ""))
			if lines := strings.Count(r.StepOutputs(), "\n"); lines != strings.Count(benign.StepOutputs(), "\n") {
				t.Errorf("the step's outputs take %d lines", lines)
			}
		})
	}
}

// checkLog looks for what a terminal or a GitHub runner would obey.
func checkLog(t *testing.T, text string) {
	t.Helper()
	if found := regexp.MustCompile(`(?m)^\s*::.*|##\[|[\x1b\r\x{202e}]`).FindString(text); found != "" {
		t.Errorf("the text holds %q", found)
	}
}

// checkAnnotations reads the commands as the runner does.
func checkAnnotations(t *testing.T, r *Report, name string) {
	t.Helper()
	command := regexp.MustCompile(`^::(?:error|warning|notice) title=sqlimpact,file=([^,:]+),line=\d+::(.*)\n$`)
	unescape := strings.NewReplacer("%0D", "\r", "%0A", "\n", "%3A", ":", "%2C", ",", "%25", "%")
	var marks []string
	for line := range strings.Lines(r.Annotations()) {
		parts := command.FindStringSubmatch(line)
		if parts == nil {
			t.Fatalf("not an annotation: %q", line)
		}
		marks = append(marks, unescape.Replace(parts[1]+" "+parts[2]))
	}
	if want := "models/" + name + ".sql " + name + ": breaking edit: adds a filter (line 2)"; len(marks) != len(r.marks()) || !slices.Contains(marks, want) {
		t.Errorf("the annotations are %q", marks)
	}
}

func checkJUnit(t *testing.T, text, name string) {
	t.Helper()
	var document junitSuites
	if err := xml.Unmarshal([]byte(text), &document); err != nil {
		t.Fatal(err)
	}
	if !slices.ContainsFunc(document.Suites[0].Cases, func(c junitCase) bool { return c.Name == name }) {
		t.Errorf("no case has the name:\n%s", text)
	}
}

func checkCSV(t *testing.T, text, name string) {
	t.Helper()
	records, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	cells := slices.Concat(records...)
	if !slices.Contains(cells, name) && !slices.Contains(cells, "'"+name) {
		t.Errorf("no cell has the name:\n%s", text)
	}
	if i := slices.IndexFunc(cells, regexp.MustCompile(`^([=+@]|-[^0-9])`).MatchString); i >= 0 {
		t.Errorf("a spreadsheet would run %q", cells[i])
	}
}

func checkSlack(t *testing.T, message SlackMessage) {
	t.Helper()
	for _, block := range message.Blocks {
		if block.Text.Type != "plain_text" || strings.ContainsAny(message.Text+block.Text.Text, "<>") {
			t.Errorf("Slack would read markup in %+v", message)
		}
	}
}

// A fork chooses every string of the report that it uploads, not only the names.
func TestEveryStringOfADecodedReportStaysText(t *testing.T) {
	content := validated().gated(t, "breaking", Acknowledgement{"customers", "fax is retired"}).in(t, JSON)
	for _, at := range regexp.MustCompile(`(?m)"(,?)$`).FindAllStringIndex(content, -1) {
		r, err := Decode([]byte(content[:at[0]] + `\n<img src=x> @team\n::warning::a` + content[at[0]:]))
		if err != nil {
			t.Fatal(err)
		}
		parsed := parseMarkdown(r.Markdown(CommentLimit))
		if parsed.active() != "" || strings.Contains(strings.Join(parsed.structure, ""), "<img") || strings.Contains(r.Annotations()+r.StepOutputs(), "\n::warning::") {
			t.Errorf("the string that ends %q is not kept as text", content[max(at[0]-40, 0):at[0]])
		}
	}
}

func TestGraphvizDrawsNamesAsText(t *testing.T) {
	dot := tool(t, "dot")
	for _, name := range hostileNames() {
		cmd := exec.CommandContext(t.Context(), dot, "-Tsvg")
		cmd.Stdin = strings.NewReader(hostileLineage(t, name).in(t, DOT))
		svg, err := cmd.Output()
		if err != nil {
			t.Fatalf("%q: %v", name, err)
		}
		var drawing struct {
			Labels []string `xml:"g>g>text"`
		}
		if err := xml.Unmarshal(svg, &drawing); err != nil {
			t.Fatalf("%q: %v", name, err)
		}
		// Graphviz keeps a run of spaces apart with no-break spaces.
		labels := each(drawing.Labels, func(label string) string { return strings.ReplaceAll(label, "\u00a0", " ") })
		if len(labels) != 10 || !slices.Contains(labels, printable(name)) {
			t.Errorf("%q is drawn among %q", name, labels)
		}
	}
}
