// Package pipeline turns frames into labels: pixels → points → codes → labels.
//
// # One picture
//
// Make a [Labeller] of a model, and give [Labeller.Label] an image.Image. The
// [Result] holds the picture's label, and one for each 32×32 block. One
// Labeller serves any number of goroutines. This package needs neither cgo nor OpenCV.
//
// # Streams
//
// [Run] reads each [Frame] of a [Source], has a [Processor] such as a Labeller
// work on several at once, and hands the results to each [Sink] in order.
// It recycles frames and results, so a sink keeps neither. A frame that fails
// carries its error to the sinks, and the run goes on.
//
// # The path of a frame
//
//  1. A Source fills in a Frame. Package media has those for files and cameras.
//  2. [Frame.Preprocess] crops and resizes it, as the model was trained.
//  3. A [Describer] runs the model's extractors (package plugins), which turn
//     each block into points on a manifold.
//  4. A models.Predictor codes and scores those points, and models.Model.Judge
//     sums the blocks up in one label.
//  5. The Labeller applies the threshold for unknown, finds regions, and counts
//     the shares, which completes the Result.
//  6. The sinks get frame and result. Those of the command, such as records,
//     overlays and events, are under cmd/streamcode/internal.
package pipeline
