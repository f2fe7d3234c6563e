// Package classifier implements a multi-class linear support vector machine
// for sparse or dense input. It knows nothing of manifolds: package train gives
// it the blocks' codes, and a model stores the resulting weights.
//
// Collect labelled [Vector] values in a [Problem], and call [Train] for a
// [Linear] classifier. A [Trainer] does the same for a rising series of costs,
// each starting from the last solution. [LeastSquares] is the variant for few,
// noisy examples. [FitSharpness] and [Probabilities] turn
// scores into calibrated probabilities.
package classifier
