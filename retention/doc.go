// Package retention decides what may be destroyed, and has the engine do it.
//
// There are two ways to a [Plan]: [Prepare] for one delete, anonymisation or redaction,
// and [PrepareRun] for whatever the store's rules find due. A plan changes
// nothing until [Plan.Apply]. The commands and the screen share this code, so
// they refuse the same requests and describe them in the same words.
//
// As in the engine, an [engine.PartialError] comes with a usable result.
package retention
