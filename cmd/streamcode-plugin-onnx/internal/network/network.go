// Package network is the extractor that runs an ONNX network.
//
// The network sees a whole frame. Each of its chosen layers is a feature map, and
// gives a block the mean of every channel over the cells that lie under it. A layer
// with several cells a block also gives the region covariance of eight fixed
// projections of its channels, as a matrix logarithm. Together these are one Euclidean point.
package network

import (
	"errors"
	"fmt"
	"image"
	"math"
	"runtime"
	"slices"
	"strings"

	ort "github.com/yalue/onnxruntime_go"

	"streamcode/cmd/streamcode-plugin-onnx/internal/graph"
	"streamcode/plugins"
)

// defaults has the normalisation of ImageNet, and leaves the layers to the graph.
var defaults = plugins.Settings{plugins.NetworkSetting: "", "mean": "0.485,0.456,0.406", "std": "0.229,0.224,0.225", "layers": ""}

// maxLength is the most numbers a block. It leaves room for the extractors that are joined to this one.
const maxLength = 8192

type extractor struct {
	spec    plugins.Spec
	levels  *levels
	layers  []layer
	session *ort.DynamicAdvancedSession
	idle    chan *workspace
}

// New makes the extractor of the network in an ONNX file. Without one, it can only declare its settings.
func New(file []byte, settings plugins.Settings) (plugins.Extractor, error) {
	settings, err := settings.WithDefaults(defaults)
	if err != nil {
		return nil, err
	}
	levels, err := newLevels(settings)
	if err != nil {
		return nil, err
	}
	e := &extractor{
		spec: plugins.Spec{
			Name: plugins.NetworkExtractor, Version: "1", Settings: settings,
			Pixels: plugins.BGR, Manifold: plugins.Euclidean, Size: 1, Points: 1,
		},
		levels: levels,
		idle:   make(chan *workspace, runtime.GOMAXPROCS(0)),
	}
	if file == nil {
		return e, nil
	}
	g, err := graph.Parse(file)
	if err != nil {
		return nil, fmt.Errorf("the network is unsuitable: %w", err)
	}
	if err := LoadRuntime(); err != nil {
		return nil, err
	}
	if err := e.chooseLayers(g, settings["layers"]); err != nil {
		return nil, fmt.Errorf("the network is unsuitable: %w", err)
	}
	return e, nil
}

// chooseLayers opens the network with the listed layers or, if there are none, with its feature-map outputs.
func (e *extractor) chooseLayers(g *graph.Graph, list string) error {
	names := g.MapOutputs()
	if list != "" {
		names = strings.Split(list, ",")
	}
	maps, err := e.open(g, names)
	if err == nil && list == "" && len(maps) < len(names) { // some outputs declared too little to tell
		names = maps
		maps, err = e.open(g, names)
	}
	switch {
	case err != nil:
		return err
	case len(names) == 0 && g.Suggestion() == "":
		return errors.New("none of its outputs is a feature map, and it has no convolution")
	case len(names) == 0:
		return fmt.Errorf("none of its outputs is a feature map: name inner layers, as in FILE.onnx:layers=%s", g.Suggestion())
	case len(maps) < len(names):
		others := slices.DeleteFunc(names, func(name string) bool { return slices.Contains(maps, name) })
		return fmt.Errorf("the layer %q is no feature map: float32 of the shape [batch channels height width], which grows with the picture", others[0])
	case e.spec.Size > maxLength:
		return fmt.Errorf("its layers give %d numbers a block, and the limit is %d: choose some of %s with layers=", e.spec.Size, maxLength, strings.Join(names, ","))
	}
	return nil
}

// open starts a session with some layers, and tries it on a blank picture.
// It returns the names of those that prove to be feature maps.
func (e *extractor) open(g *graph.Graph, names []string) (maps []string, _ error) {
	if len(names) == 0 {
		return nil, nil
	}
	if len(slices.Compact(slices.Sorted(slices.Values(names)))) < len(names) {
		return nil, errors.New("a layer is named twice")
	}
	file, err := g.Cut(names)
	if err != nil {
		return nil, err
	}
	if e.session != nil {
		_ = e.session.Destroy()
	}
	if e.session, err = newSession(file, g.Input, names); err != nil {
		return nil, err
	}

	var blank plugins.Image
	blank.Reset(plugins.BGR, 8*plugins.BlockSize, 4*plugins.BlockSize)
	w := new(workspace)
	defer w.release()
	e.layers, e.spec.Size = make([]layer, len(names)), 0
	if err := e.run(w, &blank, image.Rect(0, 0, blank.Width, blank.Height)); err != nil {
		return nil, fmt.Errorf("it must take pictures of any size, but %w", err)
	}
	for i, output := range w.outputs {
		m, ok := asMap(output)
		if ok && isTwiceAsWide(m.size) { // like the picture
			e.layers[i] = newLayer(names[i], m.Rows, float64(m.Cols)/float64(blank.Grid().Len()))
			e.spec.Size += e.layers[i].length()
			maps = append(maps, names[i])
		}
	}
	return maps, nil
}

// isTwiceAsWide reports whether a map is about twice as wide as high. Unpadded convolutions lose cells at its edges.
func isTwiceAsWide(size image.Point) bool {
	slack := 2 + float64(size.Y)/4
	return size.X > size.Y && math.Abs(float64(size.X-2*size.Y)) <= slack
}

func (e *extractor) Spec() plugins.Spec { return e.spec }

func (e *extractor) Extract(dst []float32, img *plugins.Image) error {
	if e.session == nil {
		return errors.New("it has no network: give one with train --network FILE.onnx")
	}
	w := e.takeWorkspace()
	defer e.putWorkspace(w)
	for _, t := range tiles(img.Grid()) {
		if err := e.run(w, img, t.window); err != nil {
			return err
		}
		offset := 0
		for i := range e.layers {
			l := &e.layers[i]
			m, ok := asMap(w.outputs[i])
			if !ok || m.Rows != l.channels {
				return fmt.Errorf("the layer %q has the shape %v for %v pixels, and is no feature map", l.name, w.outputs[i].GetShape(), t.window.Size())
			}
			for _, row := range t.rows { // whose cells and numbers stay in the cache
				cells := w.locate(m, img.Grid(), t.window, row)
				w.summarise(dst[row[0]*e.spec.Size+offset:], e.spec.Size, l, cells)
			}
			offset += l.length()
		}
	}
	return nil
}

// takeWorkspace returns an idle workspace, or a new one. A sync.Pool would drop workspaces without releasing them.
func (e *extractor) takeWorkspace() *workspace {
	select {
	case w := <-e.idle:
		return w
	default:
		return new(workspace)
	}
}

func (e *extractor) putWorkspace(w *workspace) {
	select {
	case e.idle <- w:
	default:
		w.release()
	}
}
