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
//  4. A models.Predictor codes and scores those points. Blocks that are
//     transparent or on a letterbox bar become [Empty], and featureless ones that
//     were not taught become [Unknown] (blank.go).
//  5. models.Model.Judge sums the blocks up in a first label for the frame.
//  6. A model of several classes maps surfaces. Each block is judged again with
//     its neighbours (context.go), unknown blocks grow into regions (regions.go),
//     and the borders are refined into a [Mask] (cells.go). The shares are
//     counted, and the largest has the last word on the frame's class.
//     A model of one class is a detector, and instead scores every spot of the
//     frame. The worst spot gives the [Verdict] and the label (verdict.go).
//  7. The sinks get frame and result. A [Smoother] steadies the result for those
//     after it. The command's sinks, such as records, overlays and events, are
//     under cmd/streamcode/internal.
//
// Steps 2 to 6 are [Labeller.Process].
package pipeline
