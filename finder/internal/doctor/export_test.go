package doctor

var ExamineBy = examineBy
