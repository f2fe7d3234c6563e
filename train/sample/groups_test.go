package sample

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAGroupStaysInOneFoldAndClassesSpreadOverAll(t *testing.T) {
	data := Dataset{Classes: []string{"common", "rare"}}
	for i := range 60 {
		item := Item{Name: fmt.Sprint(i), Group: fmt.Sprint("place", i%12)}
		if i%12 < Folds {
			item.Class = 1
		}
		data.Items = append(data.Items, item)
	}
	for seed := range uint64(5) {
		folds := foldGroups(data, seed)
		var counts [2][Folds]int
		for i, item := range data.Items {
			assert.Equal(t, folds[data.Items[i%12].Name], folds[item.Name])
			counts[item.Class][folds[item.Name]]++
		}
		assert.Equal(t, [2][Folds]int{{15, 15, 15}, {5, 5, 5}}, counts)
	}
}
