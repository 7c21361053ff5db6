package lineage

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/sqlimpact/sqlimpact/parser"
)

// selectList is the output of a SELECT in the making. Stars are expanded at once, since ordinals count their
// columns; expressions wait for the rows that they are computed over.
type selectList struct {
	pos     int32
	columns []column
	items   []item
	// shared is set in place of columns when the list is a lone star over one table.
	shared *relation
	// former is relation.former, passed on by stars.
	former []column

	// aggregated is whether the query groups or has an aggregate, and plain whether it is sure to do neither.
	aggregated, plain bool
	// expansions are the calls that may change the number of rows, and expanded their origins.
	expansions []value
	expanded   []origin

	// aliases indexes the items by name, once a name is looked for.
	aliases    map[string][]*item
	aliasReads int
	// current is the item being evaluated, bound its column of COLUMNS(), and height that of r.reads when it began.
	current *item
	bound   *column
	height  int
	// inAggregate counts the aggregates whose arguments are being evaluated.
	inAggregate int
}

// item is an expression of the select list.
type item struct {
	place int
	node  *parser.Node
	// aliased is whether the item was given its name.
	aliased bool
	bound   *column
	has     contents

	// known is the item's column as evaluated for an alias, in the clause knownIn.
	known   *column
	knownIn clause
	busy    bool
}

// contents says what an expression holds, outside its subqueries.
type contents uint8

const (
	hasAggregate contents = 1 << iota
	hasWindow
	hasUnknownCall
	hasExpansion
	// hasBareColumn is a column outside every call that may be an aggregate.
	hasBareColumn
)

func (r *resolver) scan(n *parser.Node) (has contents) {
	if n == nil {
		return 0
	}
	var own contents
	switch n.Kind {
	case "ColumnRef":
		return hasBareColumn
	case "A_Const", "String":
		return 0
	case "SubLink":
		return r.scan(n.Get("testexpr"))
	case "GroupingFunc", "JsonArrayAgg", "JsonObjectAgg":
		own = hasAggregate
	case "FuncCall":
		switch _, kind := r.function(n); {
		case n.Get("over") != nil:
			own = hasWindow
		case kind == parser.Aggregate:
			own = hasAggregate
		case kind == parser.UnknownFunc || kind == parser.ScalarOrAggregate:
			own = hasUnknownCall
		case kind == parser.SetReturning:
			own = hasExpansion
		}
	}
	for i := range n.Kids {
		has |= r.scan(&n.Kids[i])
	}
	if own&(hasAggregate|hasUnknownCall) != 0 {
		has &^= hasBareColumn
	}
	return has | own
}

func (l *selectList) all() []column {
	if l.shared != nil && l.columns == nil {
		l.columns = l.shared.all()
	}
	return l.columns
}

func (r *resolver) selectList(n *parser.Node, s *scope) *selectList {
	targets := n.List("targetList")
	list := &selectList{pos: start(n.Get("targetList"))}
	if t := loneStar(targets, s.tables); t != nil && n.Get("groupClause") == nil && len(r.variant.Stars) == 0 {
		t.reads++
		list.shared, list.former = t.relation, t.relation.former
		return list
	}

	list.columns, list.items = make([]column, 0, width(targets, s.tables)), make([]item, 0, len(targets))
	var has contents
	for i := range targets {
		r.limitColumns(len(list.columns), list.pos)
		target := &targets[i]
		node, name := target.Get("val"), target.Str("name")
		if r.isStar(node) {
			if !r.addListed(node, target.Pos, list, s) {
				r.addStar(node, target.Pos, list, s)
			}
			has |= hasBareColumn
			continue
		}
		it := item{node: node, aliased: name != "", has: r.scan(node)}
		if call := findColumnsCall(node); call != nil {
			r.addRepeated(it, call, name, target.Pos, list, s)
		} else {
			list.add(it, r.heading(it, name, target.Pos))
		}
		// A name that is an earlier alias may stand for an aggregate.
		if !node.Is("ColumnRef") && (it.has&hasUnknownCall != 0 || has&hasUnknownCall != 0) {
			it.has &^= hasBareColumn
		}
		has |= it.has
	}
	r.limitColumns(len(list.columns), list.pos)
	has |= (r.scan(n.Get("sortClause")) | r.scan(n.Get("windowClause"))) & hasAggregate
	list.aggregated = has&hasAggregate != 0 || n.Get("groupClause") != nil || n.Get("havingClause") != nil
	list.plain = !list.aggregated && has&hasBareColumn != 0
	return list
}

// width guesses how many columns a select list has, so that they are seldom moved.
func width(targets []parser.Node, ts tables) (count int) {
	for i := range targets {
		path := targets[i].Get("val").List("fields")
		if len(path) == 0 || !path[len(path)-1].Is("A_Star") {
			count++
			continue
		}
		for _, t := range ts {
			if len(path) == 1 || path[len(path)-2].Text == t.alias {
				count += len(t.relation.columns)
			}
		}
	}
	return min(count, maxColumns)
}

// loneStar returns the table of `select * from t`.
func loneStar(targets []parser.Node, ts tables) *table {
	if len(targets) != 1 || len(ts) != 1 || len(ts[0].sides) > 0 {
		return nil
	}
	if fields := targets[0].Get("val").List("fields"); len(fields) == 1 && fields[0].Is("A_Star") {
		return ts[0]
	}
	return nil
}

func (l *selectList) add(it item, heading column) {
	it.place = len(l.columns)
	l.items, l.columns = append(l.items, it), append(l.columns, heading)
}

// heading returns an item's column before it has a value.
func (r *resolver) heading(it item, alias string, pos int32) column {
	c := column{name: alias, pos: pos}
	if c.name == "" {
		c.name = r.implicitName(it.node)
	}
	// A set-returning call can give several columns: explode(map), or unnest(struct, recursive := true).
	spreads := it.has&hasExpansion != 0 && !r.dialect.NamesCalls && it.node.Is("FuncCall") &&
		(alias == "" || contains(it.node, func(n *parser.Node) bool { return n.Is("NamedArgExpr") }))
	switch {
	case spreads:
		c = opaqueRest(value{}, origin{})
	case c.name == "":
		c.name, c.vague = "?column?", &vagueness{unnamed: true}
	}
	return c
}

// implicitName returns the name that an expression has without an alias, or "" if the warehouse makes one up.
func (r *resolver) implicitName(n *parser.Node) string {
	if path := n.List("indirection"); n.Is("A_Indirection") && path[len(path)-1].Is("String") {
		return path[len(path)-1].Text
	}
	if n.Is("ColumnRef") || !r.dialect.NamesCalls {
		return lastName(n)
	}
	switch n.Kind {
	case "FuncCall":
		parts := n.List("funcname")
		if name := parts[len(parts)-1].Text; !strings.HasPrefix(name, parser.Marker) {
			return name
		}
	case "TypeCast", "CollateClause", "A_Indirection":
		return r.implicitName(n.Get("arg"))
	case "SubLink":
		if targets := n.Get("subselect").List("targetList"); n.Str("subLinkType") == "EXPR_SUBLINK" && len(targets) == 1 {
			return cmp.Or(targets[0].Str("name"), r.implicitName(targets[0].Get("val")))
		}
	case "CoalesceExpr":
		return "coalesce"
	}
	return ""
}

// itemColumn evaluates an item in the scope's current clause.
func (r *resolver) itemColumn(it *item, s *scope) column {
	list := s.list
	if it.known != nil && it.knownIn == s.clause {
		return *it.known
	}
	current, bound, height := list.current, list.bound, list.height
	list.current, list.bound, list.height, it.busy = it, it.bound, len(r.reads), true
	heading := list.columns[it.place]
	c := heading
	if it.node.Is("ColumnRef") && s.rollup == nil {
		c = r.columnRef(it.node, s)
		if it.aliased || !r.dialect.KeepsSourceCase || c.name == "" {
			c.name = heading.name
		}
		c.pos, c.vague = heading.pos, nil
	} else {
		c.value = r.expr(it.node, s)
		c.from = r.readsSince(list.height)
		r.computed = append(r.computed, c.from)
		if heading.isRest() {
			c = opaqueRest(c.value, c.from)
		}
	}
	list.current, list.bound, list.height, it.busy = current, bound, height, false
	return c
}

func (r *resolver) evaluateItems(s *scope) {
	list := s.list
	if s.rollup != nil {
		for i := range list.columns {
			list.columns[i] = list.columns[i].through(s.rollup.side)
		}
	}
	for i := range list.items {
		it := &list.items[i]
		list.columns[it.place] = r.itemColumn(it, s)
		it.known, it.knownIn = &list.columns[it.place], inSelect
	}
	list.current, list.height = nil, len(r.reads)
}

func (l *selectList) itemsNamed(name string, names naming) []*item {
	if l.aliases == nil {
		l.aliases = map[string][]*item{}
		for i := range l.items {
			key := names.key(l.columns[l.items[i].place].name)
			l.aliases[key] = append(l.aliases[key], &l.items[i])
		}
	}
	return l.aliases[names.key(name)]
}

// defines reports whether an item other than the one being evaluated has an alias.
func (l *selectList) defines(name string, names naming) bool {
	return slices.ContainsFunc(l.itemsNamed(name, names), func(it *item) bool { return it.aliased && !it.busy })
}

// aliasFor returns the item that a name can mean in the scope's clause. An item that only repeats a column's name
// counts where the column alone would be ambiguous.
func (r *resolver) aliasFor(name string, s *scope, ambiguous bool) *item {
	list := s.list
	if list == nil || !r.readsAliases(s.clause) || list.current != nil && !r.dialect.AliasInSelect {
		return nil
	}
	// An aggregate or a window has no value before the groups exist.
	early := s.clause < inHaving || list.inAggregate > 0
	for _, it := range slices.Backward(list.itemsNamed(name, r.names)) {
		switch {
		case it.busy || list.current != nil && it.place > list.current.place:
		case early && it.has&(hasAggregate|hasWindow) != 0:
		case it.aliased || ambiguous && s.clause >= inGroup && list.current == nil:
			return it
		}
	}
	return nil
}

// aliased gives the column of an item that is read by its name.
func (r *resolver) aliased(it *item, s *scope) column {
	s.list.aliasReads++
	if it.known == nil || it.knownIn != inSelect && it.knownIn != s.clause {
		c := r.itemColumn(it, s)
		it.known, it.knownIn = &c, s.clause
	}
	return *it.known
}

// output returns the relation that a SELECT gives.
func (r *resolver) output(s *scope) *relation {
	list := s.list
	if list.shared != nil {
		result := *list.shared
		result.rows = s.rows
		return &result
	}
	if r.dialect.RenamesDuplicates {
		r.renameDuplicates(list.columns)
	}
	return &relation{rows: s.rows, columns: list.columns, former: list.former}
}

// renameDuplicates keeps a name for its first column, and numbers the others.
func (r *resolver) renameDuplicates(columns []column) {
	// taken holds the number for each name's next namesake.
	taken := make(map[string]int, len(columns))
	var rests []column
	for i := range columns {
		c := &columns[i]
		if c.isRest() {
			rests = append(rests, *c)
			r.limitColumns(len(rests)*len(columns)/100, -1)
			continue
		}
		name, key := c.name, r.names.key(c.name)
		for taken[r.names.key(c.name)] > 0 {
			c.name = name + "_" + strconv.Itoa(taken[key])
			taken[key]++
		}
		taken[r.names.key(c.name)]++
		for _, rest := range rests {
			// An unknown column before this one may have the name, and would then keep it.
			if !c.is(rowNumber) && !r.names.among(rest.vague.except, name) {
				c.value = either(*c, rest.vague.field(r.names.key(name))).value
			}
		}
	}
}
