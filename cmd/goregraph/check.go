package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/goregraph/goregraph/artifacts/gate"
	"github.com/goregraph/goregraph/artifacts/plain"
	"github.com/goregraph/goregraph/cmd/goregraph/internal/check"
	"github.com/goregraph/goregraph/cmd/goregraph/internal/findings"
	"github.com/goregraph/goregraph/cmd/internal/saved"
	"github.com/goregraph/goregraph/stages"
)

func checkCommands() []*cli.Command {
	toggle := func(name, usage string) cli.Flag {
		return &cli.BoolFlag{Name: name, Usage: usage, DisableDefaultText: true}
	}
	// The gate writes no output, so the flags about that do not apply.
	reading := func(without ...string) []cli.Flag {
		return append(slices.DeleteFunc(scanFlags(), func(flag cli.Flag) bool {
			return slices.Contains(append(without, "index", "stats", "no-update-gitignore"), flag.Names()[0])
		}), toggle("no-workspace", "take the folder alone, without the workspace around it"))
	}
	return append([]*cli.Command{{
		Name: "check", Category: gateCategory, ArgsUsage: "[path]", Action: runCheck,
		Usage:       "Fail on broken calls, lost guards, cycles and your own rules",
		Description: "It exits with 0 if nothing fails the gate, 1 if something does, and 2 on bad usage or a failed analysis.",
		Flags: append([]cli.Flag{
			&cli.StringFlag{Name: "base", Usage: "report only what has come since HEAD left the git `REF`"},
			&cli.StringFlag{Name: "format", Value: "text", Usage: "print `FORMAT`: " + strings.Join(findings.Formats(), ", ")},
			&cli.StringSliceFlag{Name: "output", Aliases: []string{"o"}, Usage: "write to `FILE` instead; FORMAT=FILE writes one more format, and can be repeated"},
			&cli.StringFlag{Name: "fail-on", DefaultText: "the setting, or error", Usage: "fail from `SEVERITY` up: error, warning, note or never"},
			&cli.StringFlag{Name: "baseline", DefaultText: "the setting, or " + gate.DefaultBaseline, Usage: "accept the findings in `FILE`"},
			toggle("update-baseline", "accept the findings, and drop the entries that no longer apply"),
			toggle("no-baseline", "report accepted findings too"),
			toggle("save-report", "keep the report for the artifacts commands"),
			&cli.IntFlag{Name: "limit", Value: 10, Usage: "in text and Markdown, show `N` findings of each kind that does not fail the gate; 0 shows all"},
		}, reading()...),
	}}, saved.Commands(gateCategory, openReports, append(reading("progress", "cpuprofile", "project-timeout", "max-memory"),
		&cli.StringFlag{Name: "path", Value: ".", Usage: "use the reports of the project or workspace at `DIR`"})...)...)
}

// runCheck makes every failure exit with 2, since 1 means findings.
func runCheck(c *cli.Context) error {
	outcome, err := checkAndPrint(c)
	if joined, ok := err.(interface{ Unwrap() []error }); ok { // a list of faults gets a line each
		faults := strings.Split(errors.Join(joined.Unwrap()...).Error(), "\n")
		for _, fault := range faults[:len(faults)-1] {
			fmt.Fprintln(c.App.ErrWriter, "error:", plain.Line(fault))
		}
		err = errors.New(faults[len(faults)-1])
	}
	switch {
	case err != nil:
		return usagef("%w", err)
	case outcome == gate.Failed:
		return usagef("a project could not be analysed, so the check is incomplete")
	case outcome == gate.IssuesFound:
		return errReported
	}
	return nil
}

// destination is a format and its file, which is "" for stdout.
type destination struct{ format, file string }

func destinationsOf(c *cli.Context) ([]destination, error) {
	format, err := choice(c, "format", findings.Formats()...)
	destinations := []destination{{format, ""}}
	for _, value := range c.StringSlice("output") {
		other, file, hasFormat := strings.Cut(value, "=")
		switch {
		case hasFormat && (file == "" || !slices.Contains(findings.Formats(), other)):
			return nil, usagef("--output %s must be FILE or FORMAT=FILE, with one of %s", value, strings.Join(findings.Formats(), ", "))
		case hasFormat:
			destinations = append(destinations, destination{other, file})
		case destinations[0].file != "":
			return nil, usagef("--output names two files for one format; spell the second FORMAT=FILE")
		default:
			destinations[0].file = value
		}
	}
	return destinations, err
}

func checkRequest(c *cli.Context) (request check.Request, err error) {
	request = check.Request{
		Base: c.String("base"), FailOn: gate.Severity(c.String("fail-on")), Baseline: c.String("baseline"),
		NoBaseline: c.Bool("no-baseline"), UpdateBaseline: c.Bool("update-baseline"),
	}
	switch {
	case c.IsSet("base") && request.Base == "": // an unset variable must not turn the comparison off
		err = usagef("--base needs a git ref")
	case request.NoBaseline && (request.UpdateBaseline || request.Baseline != ""):
		err = usagef("--no-baseline goes with neither --baseline nor --update-baseline")
	case c.Int("limit") < 0:
		err = usagef("--limit must not be negative")
	case c.IsSet("fail-on"):
		_, err = choice(c, "fail-on", "error", "warning", "note", "never")
	}
	return request, err
}

func checkAndPrint(c *cli.Context) (outcome string, err error) {
	b, err := newBuilding(c, 0, "all")
	if err != nil {
		return "", err
	}
	request, requestErr := checkRequest(c)
	destinations, err := destinationsOf(c)
	if err = errors.Join(requestErr, err); err != nil {
		return "", err
	}
	g, err := stages.OpenGate(b.dir, c.String("workspace"), c.Bool("no-workspace"))
	if err != nil {
		return "", err
	}
	var result *check.Result
	if err = b.watch(filepath.Base(g.Root()), func(*progress) (err error) {
		if b.String("base") != "" {
			expectHeap(comparisonHeap)
		}
		ctx := c.Context
		if limit := c.Duration("project-timeout"); limit > 0 {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeoutCause(ctx, limit, fmt.Errorf("the check took longer than --project-timeout %s", limit))
			defer cancel()
		}
		result, err = check.Run(ctx, g, b.options, request)
		return err
	}); err != nil {
		return "", err
	}
	if result.Written != nil {
		fmt.Fprintln(c.App.ErrWriter, plain.Line(fmt.Sprintf("Wrote %s; entries: %d.", result.Configuration.Baseline, result.Written.Len())))
	}
	var faults []error
	if c.Bool("save-report") {
		artifact, err := check.Store(g.Root(), version).Save(g.Scope, result.Report)
		if faults = append(faults, err); err == nil {
			result.Artifact = artifact.Reference()
		}
	}
	prefix, _ := filepath.Rel(check.Top(g.Root()), g.Root())
	for _, to := range destinations {
		data := findings.Render(to.format, result.Report, findings.Options{Prefix: filepath.ToSlash(prefix), Limit: c.Int("limit")})
		if to.file == "" {
			_, err = c.App.Writer.Write(data)
		} else {
			err = os.WriteFile(to.file, data, 0o666)
		}
		faults = append(faults, err)
	}
	return result.Summary.Outcome, errors.Join(faults...)
}

func openReports(c *cli.Context) (*saved.Reports, error) {
	options, err := scanOptions(c, stages.All)
	if err != nil {
		return nil, err
	}
	options.Warn = func(message string) { fmt.Fprintln(c.App.ErrWriter, "warning:", plain.Line(message)) }
	if options.Monitor = nil; !c.Bool("no-cache") {
		options.CacheDir, _ = cacheDir(c) // without one, it only takes longer
	}
	root, err := stages.GateRoot(c.String("path"), c.String("workspace"), c.Bool("no-workspace"))
	return check.Reports(root, options), err
}
