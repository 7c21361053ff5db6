<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="sqlimpact" tests="7" failures="2" errors="0" skipped="4">
  <testsuite name="models" tests="7" failures="2" errors="0" skipped="4">
    <testcase name="customers" classname="sqlimpact.models">
      <skipped message="not run against data"></skipped>
      <system-out>its own edit&#xA;models/customers.sql:2: customers: partial-breaking edit: removes column fax (line 2) (acknowledged: fax is retired)</system-out>
    </testcase>
    <testcase name="orders" classname="sqlimpact.models" file="models/orders.sql">
      <failure message="breaking edit: adds a filter (line 2)">models/orders.sql:2: orders: breaking edit: adds a filter (line 2)</failure>
      <system-out>its own edit</system-out>
    </testcase>
    <testcase name="mailing" classname="sqlimpact.models" file="models/mailing.sql">
      <failure message="column fax does not exist">models/mailing.sql:2: mailing: column fax does not exist</failure>
      <system-out>customers.fax → mailing.fax</system-out>
    </testcase>
    <testcase name="revenue" classname="sqlimpact.models">
      <skipped message="not run against data"></skipped>
      <system-out>rows of orders → revenue&#xA;models/revenue.sql:1: revenue: needs a full refresh</system-out>
    </testcase>
    <testcase name="forecast" classname="sqlimpact.models">
      <skipped message="not run against data"></skipped>
      <system-out>rows of orders → revenue → forecast&#xA;models/forecast.py: forecast: is a Python model</system-out>
    </testcase>
    <testcase name="products" classname="sqlimpact.models">
      <skipped message="not run against data"></skipped>
      <system-out>gains column cost</system-out>
    </testcase>
    <testcase name="prices" classname="sqlimpact.models">
      <system-out>reads only price, which is unchanged</system-out>
    </testcase>
  </testsuite>
  <testsuite name="tests" tests="0" failures="0" errors="0" skipped="0"></testsuite>
</testsuites>
