package parser

// Node is a node of PostgreSQL's raw parse tree, with the kinds and field names of pg_query's JSON. It is generic so
// that a field which nobody thought of still reaches a fingerprint. All methods accept a nil Node.
type Node struct {
	// Kind is the node's type, such as SelectStmt. It is empty for lists, scalars, and structs that the JSON leaves
	// unwrapped (alias, typeName, over, withClause, larg and rarg of a set operation).
	Kind string
	// Field is the node's name in its parent, or empty in a list.
	Field string
	// Text is the value of a scalar. A String node is collapsed to Kind "String" and its Text; an A_Const to
	// Kind "A_Const" and a Text of a letter and the value: i-7, f1.5, sabc, btrue, xFF, or n for NULL.
	Text string
	// Kids are a struct's fields or a list's items. A List node holds its items directly. Locations are left out.
	Kids []Node
	// Pos is the byte offset in the SQL before lowering, or -1.
	Pos int32
}

// Get returns the field with the given name, or nil.
func (n *Node) Get(field string) *Node {
	if n == nil {
		return nil
	}
	for i := range n.Kids {
		if n.Kids[i].Field == field {
			return &n.Kids[i]
		}
	}
	return nil
}

// List returns the items of a list field.
func (n *Node) List(field string) []Node {
	if list := n.Get(field); list != nil {
		return list.Kids
	}
	return nil
}

// Str returns the text of a scalar field.
func (n *Node) Str(field string) string {
	if scalar := n.Get(field); scalar != nil {
		return scalar.Text
	}
	return ""
}

// Bool reports whether a scalar field is true.
func (n *Node) Bool(field string) bool { return n.Str(field) == "true" }

// Is reports whether the node has the given kind.
func (n *Node) Is(kind string) bool { return n != nil && n.Kind == kind }

// Func returns the name of a call to a function with no schema, or "". Names of functions and types are lower-case.
func (n *Node) Func() string {
	if !n.Is("FuncCall") {
		return ""
	}
	if name := n.List("funcname"); len(name) == 1 {
		return name[0].Text
	}
	return ""
}
