package train

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"streamcode/models"
	"streamcode/train/sample"
)

// A class named unknown shows what belongs to no class. It is trained as the last
// of the classes. Held-out pictures then set the thresholds of a models.Rejection.

func isUnknown(class string) bool { return strings.EqualFold(class, models.Unknown) }

// teachesUnknown reports whether the last of some classes is unknown.
func teachesUnknown(classes []string) bool { return isUnknown(classes[len(classes)-1]) }

// unknownLast moves the class unknown, if there is one, to the end. It returns the other classes too.
func unknownLast(data Dataset, o *Options) (_ Dataset, others []string, err error) {
	at, last := slices.IndexFunc(data.Classes, isUnknown), len(data.Classes)-1
	if at < 0 {
		return data, data.Classes, nil
	}
	if last < 2 {
		return data, nil, errors.New(`examples of "unknown" need at least two other classes: a defect detector learns from good parts alone`)
	}
	if !o.Context {
		return data, nil, fmt.Errorf(`the preset %s cannot learn from examples of "unknown"`, o.Name)
	}
	moved := func(class int) int {
		switch {
		case class == at:
			return last
		case class > at:
			return class - 1
		}
		return class
	}
	data.Classes = slices.Concat(data.Classes[:at], data.Classes[at+1:], []string{models.Unknown})
	data.Items, data.Scenes = slices.Clone(data.Items), slices.Clone(data.Scenes)
	for i, item := range data.Items {
		data.Items[i].Class = moved(item.Class)
	}
	for i, scene := range data.Scenes {
		data.Scenes[i].Load = func() (sample.Marked, error) {
			m, err := scene.Load()
			m.Labels = slices.Clone(m.Labels)
			for k, label := range m.Labels {
				m.Labels[k] = int16(moved(int(label)))
			}
			return m, err
		}
	}
	return data, data.Classes[:last], nil
}
