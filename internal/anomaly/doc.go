// Package anomaly scores each spot of a picture by how unlike good pictures it is.
//
// A picture is divided into cells of 4×4 pixels. A [Scanner] measures some forty
// signals in every cell: the novelty of its block, the contrast of spots and
// lines, the surprise of its patches at three scales, its brightness and its colour.
//
// The cells are grouped into 24×24 places, which stretch with the picture. A
// [Summary] holds the peak of each signal at each place. [Fit] learns from the
// summaries of good pictures what peaks are usual there, and so a part's edges
// and a shared margin count as normal.
//
// The excess of a signal is how far it lies above the worst place of a typical
// good picture, in standard deviations of that worst value. This puts all
// signals on one scale, and a cell's excess is the largest of them. [Model.Limit]
// gives the excess that a chosen share of good pictures pass, and [Score] maps
// that to 1. [Scanner.Inspect] outlines the regions above it.
package anomaly
