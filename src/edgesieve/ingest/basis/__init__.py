"""What records are judged against: cash, benchmarks and costs."""
