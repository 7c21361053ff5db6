package lineage

import "slices"

// table is one item of FROM, as the clauses above it see it.
type table struct {
	alias    string
	relation *relation
	// sides are the joins that its values pass through, innermost first. They apply only to columns that are read.
	sides []side
	// merged are the names that USING has taken over.
	merged []string
	// isUsing marks the table that holds the merged columns of a join.
	isUsing bool
	// isElement marks the table of a function or path, whose first column is an array's element.
	isElement bool
	// reads counts look-ups, to tell which tables an expression depends on.
	reads int

	// places and vague index a wide relation, once it has been searched often enough to pay.
	places   map[string][]int
	vague    []int
	searches int
}

func (t *table) see(c column) column {
	t.reads++
	for _, s := range t.sides {
		c = c.through(s)
	}
	return c
}

func (t *table) column(i int) column { return t.see(t.relation.column(i)) }

// match gathers the columns that a name may mean.
type match struct {
	column
	// sure counts the columns that have the name, and unsure those that may have it.
	sure, unsure int
	// open holds what the columns whose names are not known would give.
	open  column
	opens int
}

func (m *match) found() bool { return m.sure+m.unsure+m.opens > 0 }

func (m *match) add(c column) {
	if m.sure+m.unsure > 0 {
		m.column = either(m.column, c)
	} else {
		m.column = c
	}
	if c.varies() {
		m.unsure++
	} else {
		m.sure++
	}
}

func (m *match) addOpen(c column) {
	if m.opens++; m.opens > 1 {
		c = either(m.open, c)
	}
	m.open = c
}

// best is the column that the name means. A known column wins over unknown ones: were it among them too, the query
// would not run.
func (m *match) best() column {
	switch {
	case m.sure > 0 || m.opens == 0:
		return m.column
	case m.unsure == 0:
		return m.open
	}
	c := either(m.column, m.open)
	c.vague = nil
	return c
}

// find adds the table's columns that a name may mean.
func (t *table) find(name string, names naming, m *match) {
	columns := t.relation.columns
	named, vague := t.search(name, names, make([]int, 0, 4), make([]int, 0, 4))
	for _, i := range named {
		m.add(t.column(i))
	}
	if slices.ContainsFunc(named, func(i int) bool { return !columns[i].varies() }) {
		return
	}
	for _, c := range t.relation.former {
		if c.isRest() {
			m.addOpen(t.see(c.vague.field(names.key(name))))
		} else if names.same(c.name, name) {
			m.add(t.see(c))
			return
		}
	}
	for _, i := range vague {
		switch c := &columns[i]; {
		case c.unnamed():
			guess := t.column(i)
			guess.name, guess.vague, guess.value = name, nil, derive("unnamed", digestTexts(name), guess.value)
			m.addOpen(guess)
		case !names.among(c.vague.except, name):
			field := t.see(t.relation.field(i, names.key(name)))
			field.name = name
			m.addOpen(field)
		}
	}
}

// search appends the places of the columns that have a name, and of those whose names are not known.
func (t *table) search(name string, names naming, named, vague []int) (_, _ []int) {
	columns := t.relation.columns
	const wide, often = 32, 8
	if t.searches++; t.places == nil && len(columns) > wide && t.searches > often {
		t.places = make(map[string][]int, len(columns))
		places := make([]int, len(columns))
		for i := range columns {
			if columns[i].isRest() || columns[i].unnamed() {
				t.vague = append(t.vague, i)
			}
			if key := names.key(columns[i].name); t.places[key] == nil {
				places[i] = i
				t.places[key] = places[i : i+1 : i+1]
			} else {
				t.places[key] = append(t.places[key], i)
			}
		}
	}
	if t.places != nil {
		return append(named, t.places[names.key(name)]...), append(vague, t.vague...)
	}
	for i := range columns {
		if names.same(columns[i].name, name) {
			named = append(named, i)
		}
		if columns[i].isRest() || columns[i].unnamed() {
			vague = append(vague, i)
		}
	}
	return named, vague
}

// tables are the items of a FROM clause, in the order of their columns in `*`.
type tables []*table

func (ts tables) find(name string, names naming) (m match) {
	for _, t := range ts {
		if !names.among(t.merged, name) {
			t.find(name, names, &m)
		}
	}
	return m
}

func (ts tables) named(alias string, names naming) *table {
	for _, t := range ts {
		if t.alias != "" && names.same(t.alias, alias) {
			return t
		}
	}
	return nil
}

func (ts tables) reads() (total int) {
	for _, t := range ts {
		total += t.reads
	}
	return total
}

func (ts tables) enter(s side) {
	for _, t := range ts {
		t.sides = append(t.sides, s)
	}
}

// leave undoes the last enter.
func (ts tables) leave() {
	for _, t := range ts {
		t.sides = t.sides[:len(t.sides)-1]
	}
}

func (ts tables) former() (columns []column) {
	for _, t := range ts {
		for _, c := range t.relation.former {
			columns = append(columns, t.see(c))
		}
	}
	return columns
}
