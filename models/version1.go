package models

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"math"
)

// fromVersion1 reads a manifest that has the settings of all parts at its top
// level. The arrays of version 1 are those of today.
func fromVersion1(manifest []byte, stored arrays) (*Model, error) {
	m := new(Model)
	var flat struct {
		SeesChart      bool      `json:"sees_chart"`
		BlockSharpness float64   `json:"block_sharpness"`
		FrameSharpness float64   `json:"frame_sharpness"`
		Spreads        []float64 `json:"spreads"`
	}
	var compact bytes.Buffer
	err := errors.Join(
		json.Unmarshal(manifest, m), json.Unmarshal(manifest, &m.Codebook), json.Unmarshal(manifest, &flat),
		json.Compact(&compact, manifest),
	)
	m.Block = BlockClassifier{SeesChart: flat.SeesChart, Sharpness: flat.BlockSharpness}
	m.Frame = FrameRule{Sharpness: flat.FrameSharpness}
	for class, spread := range flat.Spreads {
		if spread >= math.MaxFloat32 { // which marked a partial class
			m.Frame.Partial = append(m.Frame.Partial, class)
		}
	}
	if stored["frame_weights"] != nil {
		m.Kernel = new(KernelClassifier)
	}

	// The fingerprint covered the manifest without its header, and a chart's projection even if that was empty.
	body := bytes.Replace(compact.Bytes(), []byte(`"format":"`+format+`","version":1,`), nil, 1)
	hashed := maps.Clone(stored)
	if stored["origin"] != nil {
		hashed["projection"] = stored["projection"]
	}
	m.version1Fingerprint = fingerprint(body, hashed)
	return m, err
}
