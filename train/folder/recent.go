package folder

import (
	"runtime"
	"slices"
	"sync"

	"streamcode/train/sample"
)

// recentScenes keeps the scenes that were loaded last, so that the items of one
// picture decode it only once if they are loaded together.
type recentScenes struct {
	mu     sync.Mutex
	scenes []sample.Scene
}

func (c *recentScenes) item(scene sample.Scene, class int) sample.Item {
	return sample.Item{Name: scene.Name, Class: class, Load: func() ([]sample.Picture, error) {
		marked, err := c.shared(scene).Load()
		if err != nil {
			return nil, err
		}
		return []sample.Picture{marked.Picture(class)}, nil
	}}
}

func (c *recentScenes) shared(scene sample.Scene) sample.Scene {
	c.mu.Lock()
	defer c.mu.Unlock()
	if i := slices.IndexFunc(c.scenes, func(s sample.Scene) bool { return s.Name == scene.Name }); i >= 0 {
		return c.scenes[i]
	}
	if len(c.scenes) >= runtime.GOMAXPROCS(0) {
		c.scenes = slices.Delete(c.scenes, 0, 1)
	}
	scene.Load = sync.OnceValues(scene.Load)
	c.scenes = append(c.scenes, scene)
	return scene
}
