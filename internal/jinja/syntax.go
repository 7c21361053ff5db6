package jinja

import (
	"strings"
)

// Template is a parsed template. It never changes, so any number of renders can share it.
type Template struct {
	origin
	body []*stmt
}

// origin is a template's text, and where that stands.
type origin struct {
	file, source string
	firstLine    int
}

func (t *origin) line(pos int32) int {
	return t.firstLine + strings.Count(t.source[:min(max(int(pos), 0), len(t.source))], "\n")
}

type exprKind uint8

// Each kind is shown with the fields that it uses.
const (
	exprConstant  exprKind = iota // value
	exprName                      // name
	exprList                      // [items]
	exprTuple                     // (items)
	exprDict                      // {items}, keys and values in turn
	exprAttr                      // left.name
	exprItem                      // left[right]
	exprSlice                     // left[items], three that may be nil
	exprCall                      // left(items)
	exprFilter                    // left | name(items)
	exprTest                      // left is name(items)
	exprNot                       // not left
	exprSign                      // name left
	exprBinary                    // left name right
	exprConcat                    // items joined by ~
	exprCompare                   // left, then items that each hold an operator in name and an operand in left
	exprAnd                       // left and right
	exprOr                        // left or right
	exprCondition                 // left if items[0] else right
	exprKeyword                   // the argument name=left
	exprSpread                    // the argument *left or **left, as name says
)

type expr struct {
	kind exprKind
	// height bounds the recursion of whatever walks the tree.
	height      uint16
	pos         int32
	name        string
	value       Value
	left, right *expr
	items       []*expr
}

type stmtKind uint8

const (
	stmtText     stmtKind = iota // text
	stmtPrint                    // {{ value }}
	stmtDo                       // do value
	stmtSet                      // set target = value
	stmtCapture                  // set target | value, or with no target, filter value; around body
	stmtIf                       // body holds a stmtBranch for each of if, elif and else
	stmtBranch                   // value, which is nil for else, and body
	stmtFor                      // for target in value if condition, with body and otherwise
	stmtBreak                    // break
	stmtContinue                 // continue
	stmtMacro                    // function
	stmtCall                     // value, called with function as its caller
	stmtWith                     // with target = value, both tuples, around body
	stmtLoad                     // include, import, from and extends
)

type stmt struct {
	kind                     stmtKind
	recursive                bool
	pos                      int32
	text                     string
	target, value, condition *expr
	body, otherwise          []*stmt
	function                 *function
}

// capturedName is the variable through which a block's filters read its text. No template can spell it.
const capturedName = "<block>"

// function is the definition of a macro, or the body of a call block.
type function struct {
	name       string
	parameters []string
	// defaults holds nil for each parameter without one.
	defaults []*expr
	body     []*stmt
	// Jinja accepts extra arguments only where the body names them.
	takesVarargs, takesKwargs, takesCaller bool
}
