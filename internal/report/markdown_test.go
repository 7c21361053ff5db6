package report

import (
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	"github.com/sqlimpact/sqlimpact/classify"
)

// parsedMarkdown is what a GitHub-flavoured parser makes of a report.
type parsedMarkdown struct {
	// structure lists the kinds of its blocks, and of the inlines that are more than text or code.
	structure []string
	// prose is the text outside code, in which the code host goes on to look for mentions and references.
	prose string
	spans []string
}

func parseMarkdown(markdown string) parsedMarkdown {
	var parsed parsedMarkdown
	var prose strings.Builder
	source := []byte(markdown)
	document := goldmark.New(goldmark.WithExtensions(extension.GFM)).Parser().Parse(text.NewReader(source))
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Text:
			prose.Write(node.Value(source))
		case *ast.CodeSpan:
			var span []byte
			for child := node.FirstChild(); child != nil; child = child.NextSibling() {
				span = append(span, child.(*ast.Text).Value(source)...)
			}
			parsed.spans = append(parsed.spans, string(span))
			return ast.WalkSkipChildren, nil
		case *ast.RawHTML:
			parsed.structure = append(parsed.structure, string(node.Segments.Value(source)))
		case *ast.HTMLBlock:
			parsed.structure = append(parsed.structure, string(node.Lines().Value(source)))
		default:
			parsed.structure = append(parsed.structure, node.Kind().String())
		}
		return ast.WalkContinue, nil
	})
	parsed.prose = strings.ReplaceAll(prose.String(), "&nbsp;", " ")
	return parsed
}

// active returns the first piece of prose that GitHub or GitLab would act on.
func (p parsedMarkdown) active() string {
	for _, piece := range []string{"@", "#", "$", "<", "&", "~", "[", ":smile:", "://", "www.", "GH-1", "!1", "%1"} {
		if strings.Contains(p.prose, piece) {
			return piece
		}
	}
	return ""
}

func TestLargeReportFitsAComment(t *testing.T) {
	r := large(1000).report()
	comment := r.Markdown(CommentLimit)
	if len(comment) > CommentLimit {
		t.Errorf("the comment has %d bytes", len(comment))
	}
	wantAll(t, comment, "750 of 1,000 models validated", "#### Errors", "#### Edits", "#### Data", "Not drawn: ",
		"Left out to fit the size limit: 740 more under errors; 740 more under data; why 750 models were kept")
	if summary := r.Markdown(SummaryLimit); strings.Contains(summary, "Left out") || !strings.Contains(summary, "Why 750 models were kept") {
		t.Error("the step summary has room for everything, and lacks something")
	}
}

func TestAlikeEditsShareARow(t *testing.T) {
	plan := &classify.Plan{}
	for _, name := range strings.Fields("a b c d e f") {
		plan.Changes = append(plan.Changes, classify.Change{Name: name, Class: classify.Breaking, Reasons: []classify.Reason{{Message: "removed"}}})
	}
	plan.Changes[1].Reasons[0].Message = "filter added"
	wantAll(t, New(Input{Plan: plan}).Markdown(CommentLimit), "| Edit | Class | Why |\n",
		"| `a`, `c`, `d`, and 2 more<details><summary>The others</summary>`e`, `f`</details> | 🔴&nbsp;breaking | removed |\n| `b` |")
}

func TestSectionsAreDroppedWhole(t *testing.T) {
	r := large(60).report()
	whole := r.Markdown(SummaryLimit)
	for limit := 1000; limit < len(whole); limit += 499 {
		got := r.Markdown(limit)
		kept, _, told := strings.Cut(got, "\n> Left out")
		switch {
		case len(got) > limit || !told:
			t.Fatalf("within %d bytes, the report has %d:\n%s", limit, len(got), got)
		case strings.Count(got, "<details>") != strings.Count(got, "</details>") || strings.Count(got, "```")%2 != 0:
			t.Fatalf("within %d bytes, a block is left open:\n%s", limit, got)
		}
		for paragraph := range strings.SplitSeq(kept, "\n\n") {
			if !strings.Contains(whole+"\n", strings.TrimSuffix(paragraph, "\n")+"\n\n") && !strings.HasPrefix(paragraph, "|") {
				t.Fatalf("within %d bytes, this is cut short:\n%s", limit, paragraph)
			}
		}
	}
}

func FuzzProse(f *testing.F) {
	for _, seed := range append(hostileNames(), "_a_ b_ (_c_)", "a_ _b", "-1- +2+", "'www.a.b'", "` ``", `\`, "1. a", "a/GH-1") {
		f.Add(seed)
	}
	document := func(text string) parsedMarkdown {
		return parseMarkdown(string("- a: " + prose(text) + " " + code(text) + "\n\n" + tableHeader("a", "b") + tableRow(prose(text), code(text))))
	}
	want := document("plain").structure
	f.Fuzz(func(t *testing.T, text string) {
		if got := document(text); !slices.Equal(got.structure, want) || got.active() != "" {
			t.Errorf("%q becomes %q with the prose %q", text, got.structure, got.prose)
		}
	})
}
