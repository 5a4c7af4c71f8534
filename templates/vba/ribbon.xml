<customUI xmlns="http://schemas.microsoft.com/office/2009/07/customui">
  <ribbon>
    <tabs>
      <tab id="sidesxl" label="sidesxl">
        <group id="study" label="Study">
          <button id="report" label="Report" imageMso="FileSaveAsPdfOrXps" size="large" onAction="SidesxlPress"
            supertip="Saves this workbook, writes its full report in a folder beside it, and opens the PDF."/>
          <button id="memo" label="Word memo" imageMso="ExportWord" size="large" onAction="SidesxlPress"
            supertip="Saves this workbook, and writes a memo with the full report as a Word file that you can edit."/>
          <button id="files" label="Study from files" imageMso="ImportTextFile" size="large" onAction="SidesxlPress"
            supertip="Choose your exports, logs and tables of attacks. It writes a new workbook for them, and says what is left to fill in."/>
        </group>
        <group id="tender" label="Tender">
          <button id="pack" label="Tender pack" imageMso="FilePackageForCD" size="large" onAction="SidesxlPress"
            supertip="Saves this workbook, and writes what you publish: the scoring rules, the test plan and a response form."/>
          <button id="letters" label="Letters" imageMso="MailMergeStartMailMergeMenu" size="large" onAction="SidesxlPress"
            supertip="Saves this workbook, and writes every bidder's letter, each in a folder of its own."/>
        </group>
        <group id="help" label="Help">
          <button id="check" label="Check set-up" imageMso="Help" size="large" onAction="SidesxlPress"
            supertip="Says whether PDFs and the functions work on this PC, and what to do if they do not."/>
        </group>
      </tab>
    </tabs>
  </ribbon>
</customUI>
