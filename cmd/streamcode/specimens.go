package main

import (
	"streamcode/evaluate"
	"streamcode/pipeline/media"
	"streamcode/train"
	"streamcode/train/folder"
)

// readParts lists the good and flawed parts in a folder that has a folder for each kind.
func (a *app) readParts(root string, reading media.Options, isGood func(kind string) bool) (parts []evaluate.Part, _ error) {
	specimens, err := folder.ReadSpecimens(a.ctx, root, reading, a.fail)
	for _, s := range specimens {
		parts = append(parts, evaluate.Part{Name: s.Name, Kind: s.Kind, Good: isGood(s.Kind), Load: func() (train.Picture, error) {
			marked, err := s.Load()
			if err != nil || marked.Labels == nil {
				return train.Picture{Image: marked.Image}, err
			}
			return marked.Picture(1), nil
		}})
	}
	return parts, err
}

// readDefects lists the flawed parts in such a folder.
func (a *app) readDefects(root string, reading media.Options) (defects []train.Defect, _ error) {
	parts, err := a.readParts(root, reading, folder.IsGood)
	for _, part := range parts {
		if !part.Good {
			defects = append(defects, train.Defect{Name: part.Name, Kind: part.Kind, Load: part.Load})
		}
	}
	if err == nil && defects == nil {
		err = usagef("--defects: %s holds only good parts", root)
	}
	return defects, err
}
