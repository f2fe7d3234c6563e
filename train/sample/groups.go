package sample

import (
	"math/rand/v2"
	"slices"
)

// foldGroups returns the fold of each item that has a group, by the item's name.
// A group goes to the fold that has least of its classes so far, each in
// proportion to the size of the class.
func foldGroups(data Dataset, seed uint64) map[string]int {
	sizes, byGroup := make([]float64, len(data.Classes)), map[string][]Item{}
	var groups []string
	for _, item := range data.Items {
		sizes[item.Class]++
		if item.Group == "" {
			continue
		}
		if byGroup[item.Group] == nil {
			groups = append(groups, item.Group)
		}
		byGroup[item.Group] = append(byGroup[item.Group], item)
	}
	rand.New(rand.NewPCG(seed, 1)).Shuffle(len(groups), func(i, j int) { groups[i], groups[j] = groups[j], groups[i] })
	slices.SortStableFunc(groups, func(a, b string) int { return len(byGroup[b]) - len(byGroup[a]) })

	folds, dealt := map[string]int{}, make([][Folds]float64, len(data.Classes))
	for _, group := range groups {
		loads := make([]float64, Folds)
		for _, item := range byGroup[group] {
			for fold := range loads {
				loads[fold] += dealt[item.Class][fold] / sizes[item.Class]
			}
		}
		fold := slices.Index(loads, slices.Min(loads))
		for _, item := range byGroup[group] {
			folds[item.Name] = fold
			dealt[item.Class][fold]++
		}
	}
	return folds
}
