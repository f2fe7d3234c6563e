package serve

import (
	"slices"
	"sync"

	"streamcode/models"
	"streamcode/pipeline"
)

// The bounds of what is remembered.
const (
	maxRemembered  = 500 // defects
	maxAppearances = 64  // of each
)

// appearances remembers how the latest defects of videos looked to a model in
// each frame, so that a review can teach a defect's whole passage.
type appearances struct {
	mu    sync.Mutex
	model *models.Model
	ids   []string // oldest first
	byID  map[string][]models.Review
}

// add notes the regions of a defect in one frame. Another model makes it forget all before.
func (a *appearances) add(m *models.Model, id string, regions []pipeline.Region) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.model != m {
		a.model, a.ids, a.byID = m, nil, map[string][]models.Review{}
	}
	known, remembered := a.byID[id]
	if !remembered {
		a.ids = append(a.ids, id)
	}
	for _, region := range regions {
		if region.Appearance == nil || len(known) == maxAppearances {
			continue
		}
		if !slices.ContainsFunc(known, func(old models.Review) bool { return old.Covers(region.Appearance) }) {
			known = append(known, *region.Appearance)
		}
	}
	a.byID[id] = known
	if len(a.ids) > maxRemembered {
		delete(a.byID, a.ids[0])
		a.ids = a.ids[1:]
	}
}

// of returns how a defect looked to m, as far as that is remembered.
func (a *appearances) of(m *models.Model, id string) []models.Review {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.model != m {
		return nil
	}
	return slices.Clone(a.byID[id])
}
