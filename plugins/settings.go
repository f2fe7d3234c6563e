package plugins

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Settings are an extractor's options by name.
type Settings map[string]string

// WithDefaults returns s completed from defaults, which must name every setting.
func (s Settings) WithDefaults(defaults Settings) (Settings, error) {
	all := Settings{}
	maps.Copy(all, defaults)
	for _, name := range slices.Sorted(maps.Keys(s)) {
		if _, ok := defaults[name]; !ok {
			return nil, fmt.Errorf("there is no setting %q; the settings and their defaults are: %v", name, defaults)
		}
		all[name] = s[name]
	}
	return all, nil
}

// String returns the form that ParseSettings reads.
func (s Settings) String() string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(s)) {
		pairs = append(pairs, name+"="+s[name])
	}
	return strings.Join(pairs, ";")
}

// ParseSettings reads settings of the form name=value;name=value.
func ParseSettings(text string) (Settings, error) {
	s := Settings{}
	for pair := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ';' }) {
		name, value, ok := strings.Cut(pair, "=")
		if !ok {
			return nil, fmt.Errorf("the setting %q is not of the form name=value", pair)
		}
		s[strings.TrimSpace(name)] = strings.TrimSpace(value)
	}
	return s, nil
}
