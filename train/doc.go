// Package train teaches a model from labelled pictures, with [Train], or from
// labelled points, with [Points].
//
// Training is a row of stages, each in a file of its own:
//
//  1. Sample (package sample) describes a bounded number of blocks, most of them
//     augmented, and deals them into three folds. Their points are then mapped to
//     the tangent space at their mean (tangents.go).
//  2. Chart (chart.go) projects that space to the directions that tell surfaces apart.
//  3. Dictionary (dictionary.go) clusters each class in the chart to get its atoms.
//     A models.Predictor then codes every block of the sample over them (fit.go).
//  4. Classifier (classifier.go) fits a linear SVM to the blocks, and perhaps a
//     kernel classifier to whole crops (kernel.go).
//  5. Calibration (calibration.go) sets the confidences, and the thresholds for unknown.
//
// Stages 2 to 4 run once for each fold that is held out, and once on the whole
// sample (crossvalidate.go). The first fold picks the block classifier's cost,
// and drops a kernel classifier that does badly. The other two, which had no say in
// that, give the held-out score. The scores of all three calibrate the model that
// learned from everything.
//
// [Train] adds a step at each end. It first sets aside the pictures that would
// spoil the thresholds, such as black ones, and samples again (spoiled.go). At the
// end, marked scenes teach a mask stage (masks.go), or a single class teaches a
// detector (detector.go). Both use the models of the folds, to see each picture as
// if it were new.
//
// Points in place of pictures, a Euclidean coding rule, a single class, and
// continuing from a model each swap some stages for others. That choice is made
// once, in plan.go; no stage knows of it.
//
// Package folder reads a [Dataset] from disk. [Correct] and [Learn] mend a
// trained model from a few examples, without running the stages again.
package train
