package report

import (
	"slices"
	"strings"
)

// need says which sections stay when not all fit.
type need int

const (
	needFirst need = iota
	needSecond
	needLast
)

// section is a part of the Markdown report that is kept or dropped whole.
type section struct {
	// name is what the report calls the section when it was dropped.
	name string
	need need
	body markup
}

// fit drops the least needed sections until the rest is within the limit, and says which it dropped.
func fit(heading markup, sections []section, limit int) string {
	room := limit - len(heading) - len(droppedNote(sections)) - 1
	kept := make([]bool, len(sections))
	for level := needFirst; level <= needLast; level++ {
		for i, s := range sections {
			if s.need == level && len(s.body) < room {
				kept[i] = true
				room -= len(s.body) + 1
			}
		}
	}
	parts := []markup{heading}
	var dropped []section
	for i, s := range sections {
		if kept[i] {
			parts = append(parts, s.body)
		} else {
			dropped = append(dropped, s)
		}
	}
	return string(joinMarkup("\n", append(parts, droppedNote(dropped))))
}

func droppedNote(dropped []section) markup {
	if len(dropped) == 0 {
		return ""
	}
	names := joinEach(dropped, "; ", func(s section) string { return s.name })
	return markup("> Left out to fit the size limit: " + names + ". The text, JSON and HTML reports hold everything.\n")
}

// listSections shows the first rows of a list or a table, and folds the rest into a section of their own.
func listSections(title string, shown int, header markup, rows []markup) []section {
	if len(rows) == 0 {
		return nil
	}
	name, start := strings.ToLower(title), "#### "+markup(title)+"\n\n"+header
	if len(rows) <= shown+2 {
		return []section{{name, needFirst, start + joinMarkup("", rows)}}
	}
	more := number(len(rows)-shown) + " more"
	return []section{
		{name, needFirst, start + joinMarkup("", rows[:shown])},
		{more + " under " + name, needSecond, fold(more, header+joinMarkup("", rows[shown:]))},
	}
}

// tableSections is listSections for a table. A column that is empty throughout is left out.
func tableSections(title string, header []string, rows [][]markup) []section {
	for i := len(header) - 1; i >= 0; i-- {
		if !slices.ContainsFunc(rows, func(row []markup) bool { return row[i] != "" }) {
			header = slices.Delete(header, i, i+1)
			rows = each(rows, func(row []markup) []markup { return slices.Delete(row, i, i+1) })
		}
	}
	return listSections(title, unfoldedRows, tableHeader(header...), each(rows, func(row []markup) markup { return tableRow(row...) }))
}
