package sample

import (
	"cmp"
	"math/rand/v2"
	"slices"
)

// A quota is an item's share of a sample.
type quota struct {
	item          Item
	fold          int
	least, budget int // blocks
}

const (
	// minItemBlocks is the least that an item is worth decoding for.
	minItemBlocks = 12
	// minSample is the blocks that it takes to learn a chart, however few the pictures.
	minSample = 6000
)

// shareOut shares a budget of blocks evenly among the classes, and among a
// random choice of each class's items.
func shareOut(data Dataset, budget, leastSide int, rng *rand.Rand) (quotas []quota) {
	byClass := make([][]Item, len(data.Classes))
	for _, item := range data.Items {
		byClass[item.Class] = append(byClass[item.Class], item)
	}
	share := budget / len(data.Classes)
	first := map[string]quota{} // by name, so that a picture that shows several classes stays in one fold
	for _, items := range byClass {
		rng.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
		items = items[:min(len(items), max(share/max(minItemBlocks, leastSide*leastSide), Folds))]
		for i, item := range items {
			q := quota{item: item, fold: i % Folds, least: minSample / len(data.Classes) / len(items), budget: max(share/len(items), 1)}
			switch other, seen := first[item.Name]; {
			case len(items) < Folds:
				q.fold = NeverHeldOut
			case !seen:
				first[item.Name] = q
			case item.Name != "" && other.item.Class != item.Class:
				q.fold = other.fold
			}
			quotas = append(quotas, q)
		}
	}
	return quotas
}

// byName returns an order in which the items of one picture are loaded together,
// so that they can share its decoding.
func byName(quotas []quota) []int {
	order := make([]int, len(quotas))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(quotas[i].item.Name, quotas[j].item.Name) })
	return order
}
