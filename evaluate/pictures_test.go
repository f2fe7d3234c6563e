package evaluate

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamcode/train"
)

func TestEachItemIsDecodedOnceAndTestedOnceARepeat(t *testing.T) {
	data, decoded, tested := train.Dataset{Classes: []string{"a", "b"}}, map[string]int{}, map[string]int{}
	for i := range 7 {
		name := fmt.Sprint(i)
		data.Items = append(data.Items, train.Item{Name: name, Class: i % 2, Load: func() ([]train.Picture, error) {
			decoded[name]++
			return make([]train.Picture, 1), nil
		}})
	}
	method := Method[train.Dataset]{"spy", func(_ context.Context, learn train.Dataset, _ uint64) (Tester[train.Dataset], error) {
		learned := map[string]bool{}
		for _, item := range learn.Items {
			_, err := item.Load()
			require.NoError(t, err)
			learned[item.Name] = true
		}
		return func(test train.Dataset) (*Score, error) {
			for _, item := range test.Items {
				assert.False(t, learned[item.Name])
				tested[item.Name]++
			}
			return newScore(test.Classes), nil
		}, nil
	}}
	reports, err := ComparePictures(t.Context(), []Method[train.Dataset]{method}, data, Plan{Repeats: 2, Folds: 3})
	require.NoError(t, err)
	assert.Equal(t, 6, reports[0].Splits)
	for _, item := range data.Items {
		assert.Equal(t, []int{1, 2}, []int{decoded[item.Name], tested[item.Name]})
	}
}
