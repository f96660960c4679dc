package core

import "limid/core/query"

// The options and results, which package query declares and documents.
type (
	Method             = query.Method
	Options            = query.Options
	Status             = query.Status
	Stop               = query.Stop
	Evaluation         = query.Evaluation
	Findings           = query.Findings
	Solution           = query.Solution
	Usage              = query.Usage
	Ceiling            = query.Ceiling
	Stats              = query.Stats
	Constraint         = query.Constraint
	Risk               = query.Risk
	FrontierOptions    = query.FrontierOptions
	Hull               = query.Hull
	Vertex             = query.Vertex
	Details            = query.Details
	Slice              = query.Slice
	Progress           = query.Progress
	MarginalsOptions   = query.MarginalsOptions
	Beliefs            = query.Beliefs
	Moments            = query.Moments
	AnalysisOptions    = query.AnalysisOptions
	Precision          = query.Precision
	Estimate           = query.Estimate
	Analysis           = query.Analysis
	Outcome            = query.Outcome
	ActionValues       = query.ActionValues
	Row                = query.Row
	ActionValue        = query.ActionValue
	Information        = query.Information
	ObservationOptions = query.ObservationOptions
	Observations       = query.Observations
	Observation        = query.Observation
	UncertaintyOptions = query.UncertaintyOptions
	Prospects          = query.Prospects
	ParameterValue     = query.ParameterValue
	Contender          = query.Contender
	Acceptance         = query.Acceptance
	Part               = query.Part
	Samples            = query.Samples
	Interval           = query.Interval
	Dominated          = query.Dominated
	Dominance          = query.Dominance
	TraceOptions       = query.TraceOptions
	Course             = query.Course
	RollbackOptions    = query.RollbackOptions
	DecisionTree       = query.DecisionTree
	Parameter          = query.Parameter
	Range              = query.Range
	SensitivityOptions = query.SensitivityOptions
	Point              = query.Point
	Curve              = query.Curve
	Change             = query.Change
	TornadoOptions     = query.TornadoOptions
	Measure            = query.Measure
	Ranking            = query.Ranking
	Bar                = query.Bar
	End                = query.End
)

// Their constants.
const (
	Auto          = query.Auto
	Exact         = query.Exact
	Temporal      = query.Temporal
	Greedy        = query.Greedy
	Annealing     = query.Annealing
	Restarts      = query.Restarts
	Additive      = query.Additive
	WMB           = query.WMB
	GDD           = query.GDD
	DefaultWork   = query.DefaultWork
	DefaultMemory = query.DefaultMemory
	Optimal       = query.Optimal
	Feasible      = query.Feasible
	ByProof       = query.ByProof
	ByConvergence = query.ByConvergence
	ByTime        = query.ByTime
	ByWork        = query.ByWork
	ByMemory      = query.ByMemory
	BySignal      = query.BySignal
	Precise       = query.Precise
	Binned        = query.Binned
	Sampled       = query.Sampled
	ByValue       = query.ByValue
	ByLead        = query.ByLead
	LeastDraws    = query.LeastDraws
	MaxDraws      = query.MaxDraws
	MaxPrices     = query.MaxPrices
	MaxGroups     = query.MaxGroups
	MaxListed     = query.MaxListed
	Strict        = query.Strict
	Extended      = query.Extended
	MaxPoints     = query.MaxPoints
	MaxParameters = query.MaxParameters
)
