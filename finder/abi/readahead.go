package abi

import (
	"runtime/cgo"
	"strconv"

	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/readahead"
	"cudapathfinder/finder/internal/session"
)

// readAhead serves the child, which has nothing else to do, and is killed once the loads are done.
func (x *exchange) readAhead(call session.Call) *model.Problem {
	readahead.Run(call.Disk, x.request.All("ahead"))
	return nil
}

// startReading serves the inline engine, which hands the reply to stopReading once the loads are done.
func (x *exchange) startReading(call session.Call) *model.Problem {
	stop := cgo.NewHandle(readahead.Start(call.Disk, x.request.All("ahead")))
	x.reply.Add("reader", strconv.FormatUint(uint64(stop), 10))
	return nil
}

func (x *exchange) stopReading(session.Call) *model.Problem {
	if number, err := strconv.ParseUint(x.request.Get("reader"), 10, 64); err == nil {
		stop := cgo.Handle(number)
		stop.Value().(func())()
		stop.Delete()
	}
	return nil
}
