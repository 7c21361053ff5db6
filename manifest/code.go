package manifest

import (
	"errors"
	"strings"
	"sync/atomic"
	"weak"

	"github.com/sqlimpact/sqlimpact/internal/jinja"
)

// code is a template: a model, a macro, a hook, a var. It is parsed when first needed.
type code struct {
	file string
	line int
	text string
	// macro is set for the block of a macro.
	macro *jinja.Macro

	found lazy[codeFacts]
	sums  lazy[digests]
	// tree may be collected between uses: it is several times the size of the text, and quickly made again.
	tree atomic.Pointer[weak.Pointer[jinja.Template]]
}

// codeFacts are what a template shows without being run.
type codeFacts struct {
	mentions []jinja.Mention
	traits   traits
	err      error
}

// parsedCode has a template unless it has an error.
type parsedCode struct {
	codeFacts
	template *jinja.Template
}

func (f *file) code() *code {
	return f.whole.get(func() *code {
		whole := &code{file: f.path, line: 1, text: f.text}
		if f.err != nil {
			whole.found.get(func() codeFacts { return codeFacts{err: f.err} })
			whole.sums.get(func() digests { return both(digestOf(f.id + f.text)) })
		}
		return whole
	})
}

func macroCode(macro *jinja.Macro) *code {
	return &code{file: macro.File, line: macro.Block.Line, text: macro.Block.Text, macro: macro}
}

func (c *code) template() (*jinja.Template, error) {
	if c.macro != nil {
		return c.macro.Template()
	}
	if kept := c.tree.Load(); kept != nil {
		if template := kept.Value(); template != nil {
			return template, nil
		}
	}
	template, err := jinja.ParseAt(c.file, c.text, c.line)
	c.tree.Store(new(weak.Make(template)))
	return template, err
}

func (c *code) facts() codeFacts {
	return c.found.get(func() (facts codeFacts) {
		template, err := c.template()
		if facts.err = err; err == nil {
			facts.mentions = template.Mentions()
		}
		if maySpellTable(c.text) {
			facts.traits = spellsTable
		}
		return facts
	})
}

func (c *code) parse() parsedCode {
	parsed := parsedCode{codeFacts: c.facts()}
	if parsed.err == nil {
		parsed.template, parsed.err = c.template()
	}
	return parsed
}

func (c *code) digests() digests {
	return c.sums.get(func() digests {
		sums := both(digestOf(c.text))
		if strings.Contains(c.text, "{#") && c.facts().err == nil {
			sums.logic = digestOf(jinja.StripComments(c.text))
		}
		return sums
	})
}

// block is a macro, generic test, materialization or snapshot.
type block struct {
	jinja.Block
	code *code
}

type blockList struct {
	blocks []block
	fault  *Note
}

func (f *file) topBlocks() blockList {
	return f.blocks.get(func() (list blockList) {
		if f.err != nil {
			return blockList{fault: f.fault()}
		}
		found, err := jinja.Blocks(f.path, f.text)
		if err != nil {
			return blockList{fault: errorNote(err, f.path)}
		}
		for _, one := range found {
			switch one.Kind {
			case "macro", "test":
				list.blocks = append(list.blocks, block{one, macroCode(jinja.NewMacro(f.path, one))})
			default:
				list.blocks = append(list.blocks, block{one, &code{file: f.path, line: one.BodyLine, text: one.Body}})
			}
		}
		return list
	})
}

// errorNote places a template's error in the file that was being rendered.
func errorNote(err error, file string) *Note {
	failure, ok := errors.AsType[*jinja.Error](err)
	switch {
	case !ok:
		return &Note{file, 1, err.Error()}
	case failure.File == file || failure.Line == 0 || failure.File == "":
		return &Note{file, max(failure.Line, failure.TopLine), failure.Message}
	}
	return notef(file, failure.TopLine, "%s (in %s:%d)", failure.Message, failure.File, failure.Line)
}

// certain reports whether dbt meets a template's error too.
func certain(err error) bool {
	failure, ok := errors.AsType[*jinja.Error](err)
	return ok && failure.Certain()
}
