package manifest

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/sqlimpact/sqlimpact/internal/yamldoc"
)

// The limits on the size of a file.
const (
	maxFileBytes = 16 << 20
	maxSeedBytes = 256 << 20
)

var errTooLarge = errors.New("the file is too large")

// tree is a revision's files, or the installed packages'.
type tree struct {
	fs.FS
	// installed trees hold the same files for both revisions.
	installed bool
	cache     *memo[fileKey, *file]
}

type fileKey struct{ path, content string }

// file is a file with all that follows from its content alone. Revisions share it.
type file struct {
	path string
	// text has LF line ends and no BOM. It is set even if err is.
	text string
	err  error
	// id stands for the content of a file that could not be read.
	id string

	whole    lazy[*code]
	blocks   lazy[blockList]
	document lazy[document]
}

// contentID names a file's content without reading it, or is empty.
func (t tree) contentID(name string) string {
	if t.installed {
		return "installed"
	}
	if versioned, ok := t.FS.(Versioned); ok {
		return versioned.ContentID(name)
	}
	return ""
}

func (t tree) file(name string) *file {
	if id := t.contentID(name); id != "" {
		return t.cache.get(fileKey{name, id}, func() *file { return t.read(name, maxFileBytes) })
	}
	read := t.read(name, maxFileBytes)
	if read.err != nil {
		return read
	}
	return t.cache.get(fileKey{name, read.text}, func() *file { return read })
}

func (t tree) read(name string, limit int) *file {
	content, err := fs.ReadFile(t.FS, name)
	if err != nil {
		if cause, ok := errors.AsType[*fs.PathError](err); ok {
			err = cause.Err
		}
		return &file{path: name, err: err, id: t.contentID(name)}
	}
	read := decode(name, content)
	if len(content) > limit {
		read.err = fmt.Errorf("%w: the limit is %d MB", errTooLarge, limit>>20)
	}
	return read
}

// decode reads text as any editor saves it, or names the encoding that dbt would stumble on. The text shares
// the bytes of content, which must not change afterwards.
func decode(name string, content []byte) *file {
	text := strings.TrimPrefix(unsafe.String(unsafe.SliceData(content), len(content)), "\uFEFF")
	if strings.Contains(text, "\r") {
		text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	}
	read := &file{path: name, text: text}
	switch {
	case strings.HasPrefix(text, "\xff\xfe") || strings.HasPrefix(text, "\xfe\xff"):
		read.err = errors.New("the file is saved as UTF-16; save it as UTF-8")
	case strings.Contains(text, "\x00"):
		read.err = errors.New("the file holds NUL bytes; save it as plain UTF-8 text")
	case !utf8.ValidString(text):
		read.err = errors.New("the file is not UTF-8, and may be Windows-1252; save it as UTF-8")
	}
	return read
}

// fault gives the file's own error as a note.
func (f *file) fault() *Note {
	if f.err == nil {
		return nil
	}
	return &Note{File: f.path, Line: 1, Message: f.err.Error()}
}

// list calls visit for each file below a folder, in order. Like dbt, it enters no linked folder and passes over what
// editors leave behind.
func (t tree) list(dir string, visit func(name string)) error {
	entries, err := fs.ReadDir(t.FS, dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		name := entry.Name()
		if dir != "." {
			name = dir + "/" + name
		}
		if entry.IsDir() {
			err = errors.Join(err, t.list(name, visit))
		} else if !strings.ContainsAny(entry.Name()[:1], ".#~") {
			visit(name)
		}
	}
	return err
}

// below resolves a path that a project writes, and reports whether it stays in the repository.
func below(dir, written string) (string, bool) {
	written = strings.ReplaceAll(written, `\`, "/")
	joined := path.Join(dir, written)
	return joined, !path.IsAbs(written) && fs.ValidPath(joined)
}

type document struct {
	root  *yamldoc.Node
	fault *Note
	// overLimit marks a fault that is ours, and not one that dbt would meet.
	overLimit bool
}

func (f *file) yaml() document {
	return f.document.get(func() document {
		if f.err != nil {
			return document{fault: f.fault(), overLimit: f.text == "" || errors.Is(f.err, errTooLarge)}
		}
		root, err := yamldoc.Parse(strings.TrimRight(f.text, " \t\n")) // dbt's trimming shows in a last block scalar.
		if fault, ok := errors.AsType[*yamldoc.Error](err); ok {
			return document{fault: notef(f.path, fault.Line, "broken YAML: %s", fault.Cause), overLimit: fault.OverLimit}
		}
		if !root.Is(yamldoc.Map) && !root.Is(yamldoc.Null) {
			return document{fault: notef(f.path, root.Line, "the file must hold keys and values, such as `name:` or `models:`")}
		}
		return document{root: root}
	})
}
