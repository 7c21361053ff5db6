package parser

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// pipeline is a query in pipe syntax, as far as it has been read. Each operator becomes a SELECT over those before it,
// but joins and filters gather in one, where the tables keep their names.
type pipeline struct {
	from, where stretch
	// named holds the words that may name a table of from, and lost those of the tables that a subquery now hides.
	named, lost map[string]bool
	// checked is the index of the first token that checkLost has not seen.
	checked int
}

// startsPipeline reports whether a FROM clause and then a pipe operator follow.
func (l *lowerer) startsPipeline() bool {
	for i := l.at; l.syntax.has(pipes) && l.sees("from") && i < len(l.tokens); i++ {
		switch t := &l.tokens[i]; {
		case t.opens():
			i = int(t.match)
		case t.isAny(")", "select", "where", "union", "|>"):
			return t.is("|>")
		}
	}
	return false
}

// pipeline reads pipe operators. They follow the query written since a mark, or else a FROM clause.
func (l *lowerer) pipeline(start mark) {
	p := &pipeline{named: map[string]bool{}, lost: map[string]bool{}, checked: l.at}
	if l.mark() == start {
		l.pipeTables(p, l.from)
	} else {
		l.nest(p, start)
	}
	for l.skip("|>") {
		l.pipeOperator(p)
		l.checkLost(p)
	}
	l.write("select *")
	l.pipeInput(p)
}

// pipeTables adds what a reader writes to the FROM clause.
func (l *lowerer) pipeTables(p *pipeline, read func()) {
	first := l.at
	l.extend(&p.from, read)
	inCondition := false
	for i := first; i < l.at; i++ {
		switch t := &l.tokens[i]; {
		case t.opens():
			i = int(t.match)
		case t.isAny("on", "join", ","):
			inCondition = t.is("on")
		case !inCondition && t.isName() && !l.tokens[i+1].isAny(".", "(") && (t.kind == quotedToken || l.words.keywords[t.text]&(reservedWord|clauseWord) == 0):
			p.named[lowerASCII(t.text[strings.LastIndexByte(t.text, '.')+1:])] = true
		}
	}
}

// checkLost gives up if what was just read may name a table that the warehouse still sees, and our subquery hides.
func (l *lowerer) checkLost(p *pipeline) {
	for ; p.checked < l.at; p.checked++ {
		t := &l.tokens[p.checked]
		if name := lowerASCII(t.text); t.isName() && p.lost[name] && !p.named[name] && !l.tokens[p.checked-1].is(".") {
			giveUp(int(t.pos), "the table %s is read past a pipe operator that reshapes it, which is not supported", t.text)
		}
	}
}

func (l *lowerer) pipeInput(p *pipeline) {
	l.paste(p.from)
	l.paste(p.where)
}

// nest makes the query written since a mark the pipeline's only table.
func (l *lowerer) nest(p *pipeline, start mark) {
	l.wrap(start, "from (")
	p.from, p.where = l.cut(start), stretch{}
	l.checkLost(p)
	maps.Copy(p.lost, p.named)
	clear(p.named)
	for range levelHeight {
		l.grow()
	}
}

func (l *lowerer) pipeOperator(p *pipeline) {
	start := l.mark()
	nestInput := func() {
		l.write("select *")
		l.pipeInput(p)
		l.nest(p, start)
	}
	switch {
	case l.skip("where"):
		l.pipeFilter(p)
		return
	case l.atJoin() || l.atPivot():
		if !p.where.empty() {
			nestInput()
		}
		l.pipeTables(p, func() { l.joins(false) })
		return
	case l.sees("as"):
		nestInput()
		l.pipeTables(p, l.tableAlias)
		return
	case l.skip("aggregate"):
		l.pipeAggregate(p)
	case l.token().isAny("order", "limit", "offset") || l.atSetOperation():
		l.write("select *")
		l.pipeInput(p)
		l.setOperations()
		l.queryTail()
	default:
		l.pipeProjection()
		l.pipeInput(p)
	}
	l.nest(p, start)
}

func (l *lowerer) pipeFilter(p *pipeline) {
	first, opening := l.at, "and ("
	if p.where.empty() {
		opening = "where ("
	}
	l.extend(&p.where, func() {
		l.write(opening)
		l.expression()
		l.write(")")
	})
	if slices.ContainsFunc(l.tokens[first:l.at], func(t token) bool { return t.is("over") }) {
		l.unsupported("a window function in a pipe's WHERE")
	}
}

// pipeProjection reads an operator that only picks or computes columns.
func (l *lowerer) pipeProjection() {
	modified := func(read func()) {
		l.write("select " + Star + "(" + Every + ".*,")
		read()
		l.write(")")
	}
	switch {
	case l.keep("select"):
		l.keep("distinct")
		l.list(l.selectItem)
	case l.skip("distinct"):
		l.write("select distinct *")
	case l.skip("extend"):
		l.write("select *,")
		l.list(l.selectItem)
	case l.skip("drop"):
		modified(func() {
			l.write(Except + "(")
			l.list(l.name)
			l.write(")")
		})
	case l.skip("rename"):
		modified(func() { l.list(func() { l.starPair(Rename, l.name) }) })
	case l.skip("set"):
		// Only some warehouses let an assignment read those before it.
		modified(func() {
			if l.assignment(); !l.syntax.has(hiveClauses) && l.keep(",") {
				l.list(l.assignment)
			}
		})
	default:
		l.unsupported("this pipe operator")
	}
}

func (l *lowerer) assignment() {
	name := l.aside(l.name)
	l.mustSkip("=")
	l.write(Replace + "(")
	l.expression()
	l.write(",")
	l.paste(name)
	l.write(")")
}

// pipeAggregate reads [aggregate, ...] [GROUP BY key, ...]. The keys are the first columns.
func (l *lowerer) pipeAggregate(p *pipeline) {
	var aggregates stretch
	if !l.sees("group") {
		aggregates = l.aside(func() { l.list(l.selectItem) })
	}
	l.write("select")
	var places []string
	if l.skip("group", "by") {
		l.list(func() {
			l.require(l.token().kind != numberToken && !l.token().isAny("rollup", "cube", "grouping", "("))
			l.selectItem()
			places = append(places, strconv.Itoa(len(places)+1))
		})
		if !aggregates.empty() {
			l.write(",")
		}
	}
	l.paste(aggregates)
	if l.pipeInput(p); places != nil {
		l.write("group by " + strings.Join(places, ","))
	}
}
