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
// Package media reads pictures, videos and cameras through OpenCV, and package
// live keeps up with them. Packages record, overlay and export are sinks.
package pipeline
