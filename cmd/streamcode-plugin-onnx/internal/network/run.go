package network

import (
	"fmt"
	"image"

	ort "github.com/yalue/onnxruntime_go"

	"streamcode/internal/scratch"
	"streamcode/internal/simd"
	"streamcode/plugins"
)

// A workspace is the memory for one run at a time. The tensors are kept while frames keep their size.
type workspace struct {
	size    image.Point
	input   *ort.Tensor[float32]
	outputs []ort.Value
	pixels  []float32 // of input

	summariser
}

// release frees what the runtime holds of the tensors.
func (w *workspace) release() {
	if w.input != nil {
		_ = w.input.Destroy()
	}
	for _, output := range w.outputs {
		if output != nil {
			_ = output.Destroy()
		}
	}
	w.size, w.input, w.outputs = image.Point{}, nil, nil
}

// run computes the layers for a window of img, which is mirrored where the window reaches beyond it.
func (e *extractor) run(w *workspace, img *plugins.Image, window image.Rectangle) (err error) {
	if size := window.Size(); size != w.size {
		w.release()
		w.pixels = scratch.Resize(w.pixels, 3*size.X*size.Y)
		if w.input, err = ort.NewTensor(ort.NewShape(1, 3, int64(size.Y), int64(size.X)), w.pixels); err != nil {
			return err
		}
		w.size, w.outputs = size, make([]ort.Value, len(e.layers))
	}
	e.levels.apply(w.pixels, img, window)
	if err := e.session.Run([]ort.Value{w.input}, w.outputs); err != nil {
		w.release()
		return fmt.Errorf("the network fails on %d×%d pixels: %w", window.Dx(), window.Dy(), err)
	}
	return nil
}

// A featureMap holds a plane of cells for each channel.
type featureMap struct {
	simd.Matrix // a row a channel
	size        image.Point
}

// asMap reports false if an output does not have the shape of a feature map.
func asMap(output ort.Value) (featureMap, bool) {
	tensor, ok := output.(*ort.Tensor[float32])
	shape := output.GetShape()
	if !ok || len(shape) != 4 || shape[0] != 1 || shape.FlattenedSize() == 0 {
		return featureMap{}, false
	}
	size := image.Pt(int(shape[3]), int(shape[2]))
	return featureMap{simd.NewMatrix(tensor.GetData(), size.X*size.Y), size}, true
}
