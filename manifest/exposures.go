package manifest

import (
	"cmp"
	"strings"
)

func (p *Project) addExposures(entries []*entry) {
	for _, each := range entries {
		if each.role != propertiesRole {
			continue
		}
		pkg := each.pkg
		for _, written := range each.properties.root.Get("exposures").List() {
			name := pkg.text(written.Get("name"))
			if each.isOff("exposure", written) {
				continue
			}
			var parents []*definition
			for _, call := range written.Get("depends_on").Strings() {
				if found := pkg.resolveCall(call); found != nil && found.state != disabled {
					parents = append(parents, found)
				}
			}
			owner := cmp.Or(written.Get("owner").Get("name"), written.Get("owner").Get("email"))
			p.Exposures = append(p.Exposures, &Exposure{Name: name, Type: written.Get("type").String(),
				Owner: strings.Join(texts(pkg.setting(owner)), ", "), URL: pkg.text(written.Get("url")), Parents: ids(parents)})
		}
	}
}
