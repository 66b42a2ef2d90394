add_library(journal STATIC database.cc journal.cc)
target_link_libraries(journal PUBLIC common journal_proto PRIVATE SQLite::SQLite3)
