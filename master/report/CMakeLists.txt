add_library(report STATIC job_report.cc symptoms.cc task_report.cc)
target_link_libraries(report PUBLIC scheduler PRIVATE diagnosis)
