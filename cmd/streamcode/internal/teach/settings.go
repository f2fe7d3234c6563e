package teach

import (
	"encoding/json"
	"os"
	"path/filepath"

	"streamcode/models"
)

// settings are the user's choices, beside the paint.
type settings struct {
	UseTaught      bool
	Corrects       bool // the taught model continues from the loaded one
	Loaded, Taught tuning
}

// A tuning is what is changed in a model without training it.
type tuning struct {
	Threshold float64
	Reviews   []models.Review
}

// settingsFile is serve.json: the settings, and the loaded model that they were made with.
type settingsFile struct {
	ModelPath      string  `json:"loaded_model"`
	Fingerprint    string  `json:"loaded_fingerprint,omitempty"`
	GivenThreshold float64 `json:"given_threshold,omitempty"` // on the command line

	UseTaught       bool            `json:"use_taught"`
	Corrects        bool            `json:"corrects_loaded,omitempty"`
	LoadedThreshold float64         `json:"loaded_threshold,omitempty"`
	TaughtThreshold float64         `json:"taught_threshold"`
	LoadedReviews   []models.Review `json:"loaded_reviews,omitempty"`
	TaughtReviews   []models.Review `json:"taught_reviews,omitempty"`
}

func (t *Teacher) settingsPath() string { return filepath.Join(t.folder.Path, "serve.json") }

// loadSettings returns those of the last run, as far as they suit the model that is loaded now.
// It also reports whether they name this model by its path alone, as the first release did.
func (t *Teacher) loadSettings() (s settings, byPath bool) {
	o, last := &t.options, settingsFile{UseTaught: true}
	if data, err := os.ReadFile(t.settingsPath()); err == nil {
		if err := json.Unmarshal(data, &last); err != nil {
			t.folder.Skipped(t.settingsPath(), err)
		}
	}
	samePath := last.ModelPath == o.ModelPath
	sameModel := last.Fingerprint == t.fingerprint && (last.ModelPath == "") == (o.ModelPath == "")
	s = settings{
		UseTaught: last.UseTaught,
		Corrects:  last.Corrects && (samePath || sameModel) && !models.IsDetector(o.Model.Classes) && o.Model.Rejection == nil,
		Loaded:    tuning{o.Threshold, o.Model.Reviews()},
		Taught:    tuning{1, last.TaughtReviews},
	}
	if checkThreshold(last.TaughtThreshold) == nil {
		s.Taught.Threshold = last.TaughtThreshold
	}
	switch {
	case sameModel:
		s.Loaded.Reviews = last.LoadedReviews
		if last.GivenThreshold == o.Threshold && checkThreshold(last.LoadedThreshold) == nil {
			s.Loaded.Threshold = last.LoadedThreshold
		}
	case !samePath || last.Fingerprint != "" && o.ModelPath != "": // a newly loaded model is meant to run
		s.UseTaught = o.ModelPath == ""
	}
	return s, samePath && o.ModelPath != "" && last.Fingerprint == ""
}

func (t *Teacher) saveSettings() error {
	s := &t.now.settings
	data, err := json.Marshal(settingsFile{
		ModelPath: t.options.ModelPath, Fingerprint: t.fingerprint, GivenThreshold: t.options.Threshold,
		UseTaught: s.UseTaught, Corrects: s.Corrects,
		LoadedThreshold: s.Loaded.Threshold, LoadedReviews: s.Loaded.Reviews,
		TaughtThreshold: s.Taught.Threshold, TaughtReviews: s.Taught.Reviews,
	})
	if err != nil {
		return err
	}
	return writeFile(t.settingsPath(), append(data, '\n'))
}
