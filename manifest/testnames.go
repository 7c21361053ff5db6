package manifest

import (
	"cmp"
	"crypto/md5"
	"encoding/hex"
	"strings"

	"github.com/sqlimpact/sqlimpact/internal/jinja"
)

// identify gives the test the name and the hash that dbt does.
func (spec *testSpec) identify() {
	namespace, bare := spec.split()
	prefix, subject := "", spec.subject.name
	if namespace != "" {
		prefix = namespace + "_"
	}
	if spec.subject.source != "" {
		prefix, subject = prefix+"source_", spec.subject.source+"_"+subject
	} else if spec.subject.version != "" {
		subject += "_v" + spec.subject.version
	}
	if spec.name == "" {
		var parts []string
		for _, key := range sortedKeys(spec.arguments) {
			values := []jinja.Value{spec.arguments.Get(key)}
			switch value := values[0].(type) {
			case *jinja.List:
				values = value.Items
			case *jinja.Dict:
				values = nil
				for _, item := range value.All() {
					values = append(values, item)
				}
			}
			for _, value := range values {
				parts = append(parts, underscored(pythonStr(value)))
			}
		}
		spec.name = prefix + bare + "_" + subject + "_" + strings.Join(parts, "__")
	}
	hashed := append(append(make([]byte, 0, 512), spec.name...), "{'kwargs': "...)
	hashed = appendHashable(hashed, spec.withModel())
	hashed = jinja.AppendQuoted(append(hashed, ", 'name': "...), bare)
	hashed = jinja.AppendQuoted(append(hashed, ", 'namespace': "...), cmp.Or(namespace, "None"))
	hashed = append(hashed, '}')
	sum := md5.Sum(hashed)
	spec.hash = hex.EncodeToString(sum[len(sum)-5:])
	spec.sum = digester(hashed).text(jinja.Repr(spec.arguments)).sum()
}

func pythonStr(value jinja.Value) string {
	if written, ok := value.(jinja.String); ok {
		return string(written)
	}
	return jinja.Repr(value)
}

// underscored replaces each run of bytes that a name cannot hold.
func underscored(written string) string {
	clean := make([]byte, 0, len(written))
	for i := range len(written) {
		if isWordByte(written[i]) {
			clean = append(clean, written[i])
		} else if i == 0 || isWordByte(written[i-1]) {
			clean = append(clean, '_')
		}
	}
	return string(clean)
}

// appendHashable appends Python's repr of a value, with its keys sorted and every scalar made a string.
func appendHashable(written []byte, value jinja.Value) []byte {
	separator := ""
	switch value := value.(type) {
	case *jinja.List:
		written = append(written, '[')
		for _, item := range value.Items {
			written, separator = appendHashable(append(written, separator...), item), ", "
		}
		return append(written, ']')
	case *jinja.Dict:
		written = append(written, '{')
		for _, key := range sortedKeys(value) {
			written = jinja.AppendQuoted(append(written, separator...), key)
			written, separator = appendHashable(append(written, ": "...), value.Get(key)), ", "
		}
		return append(written, '}')
	}
	return jinja.AppendQuoted(written, pythonStr(value))
}
