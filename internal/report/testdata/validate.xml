<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="sqlimpact" tests="10" failures="3" errors="0" skipped="2">
  <testsuite name="models" tests="7" failures="2" errors="0" skipped="1">
    <testcase name="customers" classname="sqlimpact.models">
      <system-out>same&#xA;12 rows&#xA;test not_null_customers_mail fails with 2 results, as at base&#xA;models/customers.sql:2: customers: partial-breaking edit: removes column fax (line 2)</system-out>
    </testcase>
    <testcase name="orders" classname="sqlimpact.models">
      <system-out>differs&#xA;12,000 → 11,400 rows: 600 removed&#xA;amount: sum 250,000.5 → 240,000.25 (-4.0%)&#xA;models/orders.sql: orders: amount is never null at base, but not in 3 of 11,400 rows at head&#xA;models/orders.sql:2: orders: breaking edit: adds a filter (line 2)&#xA;models/orders.sql: orders: 12,000 → 11,400 rows: 600 removed; amount: sum 250,000.5 → 240,000.25 (-4.0%)</system-out>
    </testcase>
    <testcase name="mailing" classname="sqlimpact.models" file="models/mailing.sql">
      <failure message="column fax does not exist">models/mailing.sql:2: mailing: column fax does not exist</failure>
      <system-out>fails&#xA;column &#34;fax&#34; does not exist</system-out>
    </testcase>
    <testcase name="revenue" classname="sqlimpact.models" file="models/schema.yml">
      <failure message="test not_null_revenue_total fails with 1 result">models/schema.yml:9: revenue: test not_null_revenue_total fails with 1 result</failure>
      <system-out>differs&#xA;30 rows: 28 changed&#xA;total: 28 rows differ&#xA;incremental run: 28 stored rows keep their old values&#xA;models/revenue.sql:1: revenue: needs a full refresh&#xA;models/revenue.sql: revenue: 30 rows: 28 changed; total: 28 rows differ</system-out>
    </testcase>
    <testcase name="forecast" classname="sqlimpact.models">
      <skipped message="not run: Python models are not built"></skipped>
      <system-out>not run&#xA;Python models are not built&#xA;models/forecast.py: forecast: is a Python model</system-out>
    </testcase>
    <testcase name="products" classname="sqlimpact.models">
      <system-out>built&#xA;4 rows</system-out>
    </testcase>
    <testcase name="prices" classname="sqlimpact.models">
      <system-out>reads only price, which is unchanged</system-out>
    </testcase>
  </testsuite>
  <testsuite name="tests" tests="3" failures="1" errors="0" skipped="1">
    <testcase name="unique_customers_id" classname="sqlimpact.tests.customers"></testcase>
    <testcase name="not_null_customers_mail" classname="sqlimpact.tests.customers">
      <skipped message="test not_null_customers_mail fails with 2 results, as at base"></skipped>
    </testcase>
    <testcase name="not_null_revenue_total" classname="sqlimpact.tests.revenue" file="models/schema.yml">
      <failure message="test not_null_revenue_total fails with 1 result"></failure>
    </testcase>
  </testsuite>
</testsuites>
