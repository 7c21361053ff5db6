package lineage

import (
	"fmt"
	"slices"

	"github.com/sqlimpact/sqlimpact/manifest"
	"github.com/sqlimpact/sqlimpact/parser"
)

// resolver walks the tree of one rendering of one node, giving its names their meanings.
type resolver struct {
	*inputs
	variant *manifest.Variant

	// tree is the outermost query.
	tree *parser.Node
	// targets is the select list of the query whose FROM clause is being read.
	targets []parser.Node
	// ctes are the common table expressions in reach.
	ctes *cteList
	// parameters are the names that the enclosing lambdas bind, outermost first.
	parameters []string

	// reads is a stack of the origins of what the open expressions have read.
	reads []origin
	// operands and operator are stacks too, so that an expression allocates nothing.
	operands []value
	operator []byte
	// computed are the origins of everything that an expression takes, whether or not its result is used.
	computed []origin

	// occurrences counts the calls of each volatile function.
	occurrences map[string]int
	// symbolsPlaced marks the variant's symbols that were found inside a constant.
	symbolsPlaced []bool
	// tableNames are the plain names of the variant's Tables.
	tableNames []string
	// hasTies is whether LIMIT, DISTINCT ON or a window may pick among equal rows.
	hasTies bool

	faults []fault
	// absences are the reads of columns that some runs lack. The SQL keeps its meaning for the others.
	absences []failure
	// lenient counts the enclosing constructs in which a fault may be ours rather than the user's.
	lenient int
}

// fault is a reason why the SQL has no exact meaning.
type fault struct {
	pos     int32
	message string
	// certain is whether the warehouse will refuse the SQL.
	certain bool
}

// fail records something that the warehouse will refuse. After a doubt, it may only follow from that doubt.
func (r *resolver) fail(pos int32, format string, args ...any) {
	certain := r.lenient == 0 && !slices.ContainsFunc(r.faults, func(f fault) bool { return !f.certain })
	r.record(fault{pos: pos, message: fmt.Sprintf(format, args...), certain: certain})
}

// failUnless is fail, or doubt where the warehouse may take the SQL.
func (r *resolver) failUnless(allowed bool, pos int32, format string, args ...any) {
	if allowed {
		r.doubt(pos, format, args...)
	} else {
		r.fail(pos, format, args...)
	}
}

// doubt records something that we cannot follow.
func (r *resolver) doubt(pos int32, format string, args ...any) {
	r.record(fault{pos: pos, message: fmt.Sprintf(format, args...)})
}

func (r *resolver) record(f fault) {
	const enough = 20
	if len(r.faults) < enough && !slices.ContainsFunc(r.faults, func(old fault) bool { return old.message == f.message }) {
		r.faults = append(r.faults, f)
	}
}

// limitColumns gives up on a query that is too wide. The panic ends in resolver.run.
func (r *resolver) limitColumns(count int, pos int32) {
	if count > maxColumns {
		panic(fault{pos: pos, message: fmt.Sprintf("a step of the query has more than %d columns", maxColumns)})
	}
}

// lost stands in for a relation after a fault, and lets any name resolve so that one fault is reported once.
func lost() *relation { return openRelation(value{}, origin{}) }

// read notes that the open expression depends on a column, and returns its value.
func (r *resolver) read(c column) value {
	r.reads = append(r.reads, c.from)
	return c.whole()
}

// readsSince takes what was read since the stack had the given height off it.
func (r *resolver) readsSince(height int) origin {
	from := combine(r.reads[height:]...)
	r.reads = r.reads[:height]
	return from
}

// decide records that what was read since the given height decides some rows.
func (r *resolver) decide(before origin, kind string, pos int32, height int, own ...value) origin {
	parts := append([]origin{before}, r.reads[height:]...)
	r.computed = append(r.computed, r.reads[height:]...)
	r.reads = r.reads[:height]
	s := &step{kind: kind, own: digestSet(kind, sums(own)), variant: r.variant, pos: pos}
	return origin{of: &ancestry{parts: parts, step: s}}
}

// start returns the first offset that a part of the tree has, or -1.
func start(n *parser.Node) int32 {
	if n == nil {
		return -1
	}
	pos := n.Pos
	for i := 0; pos < 0 && i < len(n.Kids); i++ {
		pos = start(&n.Kids[i])
	}
	return pos
}

func texts(nodes []parser.Node) []string {
	result := make([]string, len(nodes))
	for i := range nodes {
		result[i] = nodes[i].Text
	}
	return result
}

// lastName returns the last part of a column reference, or "".
func lastName(n *parser.Node) string {
	if fields := n.List("fields"); n.Is("ColumnRef") && len(fields) > 0 {
		return fields[len(fields)-1].Text
	}
	return ""
}

// bareName returns the name of a column reference that has one part, or "".
func bareName(n *parser.Node) string {
	if len(n.List("fields")) != 1 {
		return ""
	}
	return lastName(n)
}

// literal returns the text of a constant without the letter for its kind, or "".
func literal(n *parser.Node) string {
	if !n.Is("A_Const") || n.Text == "" {
		return ""
	}
	return n.Text[1:]
}

// contains reports whether a test holds for a node or anything below it.
func contains(n *parser.Node, test func(*parser.Node) bool) bool {
	if n == nil {
		return false
	}
	if test(n) {
		return true
	}
	for i := range n.Kids {
		if contains(&n.Kids[i], test) {
			return true
		}
	}
	return false
}

// run resolves a whole query.
func (r *resolver) run(tree *parser.Node) (rel *relation) {
	// The tree has shapes beyond counting. One that we mishandle costs its model's precision, not the whole run.
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case fault:
			r.faults = []fault{cause}
		default:
			r.faults = []fault{{pos: -1, message: fmt.Sprintf("this SQL has a form that is not analysed (%v)", cause)}}
		}
	}()
	r.checkStars(tree)
	rel = r.query(tree, nil)
	if r.node.Kind != manifest.Test && r.config(r.variant).Materialized != "ephemeral" && !r.dialect.RenamesDuplicates && rel.owner == nil {
		r.refuseDuplicates(rel.columns)
	}
	return rel
}
