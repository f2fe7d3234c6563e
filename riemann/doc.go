// Package riemann implements sparse coding and dictionary learning on
// Riemannian manifolds, after Xie, Ho and Vemuri, "On a Nonlinear
// Generalization of Sparse Coding and Dictionary Learning", ICML 2013.
//
// It knows nothing of pictures or classes. Package train uses it to learn a
// model's chart and atoms, and labelling uses it to code each block's points.
//
// # Points and tangents
//
// A [Manifold] fixes how many numbers make a point and a tangent vector.
// Several points or tangents lie end to end in one slice. A tangent is given in
// orthonormal coordinates at its base point, so the metric is always the plain
// dot product. The caller owns every destination, the base point comes first,
// and slices of the wrong length cause a panic. Numbers that are no point of
// the manifold give NaN; [Manifold.Check] tells why.
//
// # Coding
//
// The code of a point x over the atoms aⱼ of a [Dictionary] is the w that minimises
//
//	‖Σⱼ wⱼ logₓ(aⱼ)‖² + Σⱼ (λ + μ·dist(x,aⱼ)²)·|wⱼ|   subject to   Σⱼ wⱼ = 1.
//
// A [Coder] solves this exactly over all atoms, or approximately over the few
// that are nearest to x. [Dictionary.Decode] maps a code back to a point, and
// a [Learner] moves the atoms to lower the sum of the objective over many points.
// An [Online] learner does so for a stream, in constant memory. The first term
// stands in for the distance from x to its decoded code:
// [Dictionary.TangentError] and [Dictionary.GeodesicError] give the two.
//
// A [Coding] may instead name a Euclidean [Rule], for comparison: k-means, its
// soft "triangle" form, or the lasso. [Coding.LearnFlat] learns their atoms.
//
// Inside a Coder, a batch loads eight points, a mapper places them in the chart,
// and one of three solvers codes them: exact.go by an active set, local.go by
// ADMM over the nearest atoms, or flat.go by a Euclidean rule.
//
// # Precision
//
// The methods of a Manifold work in float64. A Coder and a [Chart] work in
// float32, on eight problems at a time, with AVX2 or NEON where the processor has it.
// Their SPD logarithm is within 0.001·(1 + distance) of the true one, for
// matrices whose condition number, once scaled to a unit diagonal, is at most
// 10⁶. Pairs that float32 cannot resolve are noticed and redone in float64.
package riemann
